package workshop.cluster;

import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import workshop.common.Problem;
import workshop.common.Program;

/** Asks the management API once a second, and prints each alert as it starts and ends. Argument: the depth limit. */
public final class Monitor {
    private Monitor() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            String url = broker.managementUrl();
            try (Alerts alerts = new Alerts(broker, url, maxDepth(args))) {
                Set<String> before = firstLook(alerts, url);
                System.out.println("Watching " + url + ". Ctrl-C stops.");
                printNew("ALERT: ", before, Set.of());
                while (Program.stillRunningAfter(Duration.ofSeconds(1))) {
                    Set<String> now = nextLook(alerts, before);
                    printNew("ALERT: ", now, before);
                    printNew("Cleared: ", before, now);
                    before = now;
                }
            }
        });
    }

    /** A monitor that has never seen the broker does not start. */
    private static Set<String> firstLook(Alerts alerts, String url) throws InterruptedException {
        try {
            return alerts.find();
        } catch (IOException e) {
            throw new Problem(
                    "No management API answers at " + url + ": " + e.getMessage() + ".",
                    "start RabbitMQ with its management plugin, or set RABBITMQ_MANAGEMENT_URL",
                    e);
        }
    }

    /** The alerts of this moment. If the broker cannot be seen, that is one more alert, and none counts as cleared. */
    public static Set<String> nextLook(Alerts alerts, Set<String> before) throws InterruptedException {
        Set<String> stillOpen = new TreeSet<>(before);
        try {
            return alerts.find();
        } catch (IOException e) {
            stillOpen.add("the management API does not answer");
        } catch (Problem e) {
            stillOpen.add(String.valueOf(e.getMessage()).replace('\n', ' '));
        }
        return stillOpen;
    }

    private static void printNew(String label, Set<String> alerts, Set<String> except) {
        alerts.stream().filter(alert -> !except.contains(alert)).forEach(alert -> System.out.println(label + alert));
    }

    private static long maxDepth(String[] args) {
        if (args.length > 1 || (args.length == 1 && !args[0].matches("\\d{1,18}"))) {
            throw new Problem(
                    "The depth limit must be one whole number, not '" + String.join(" ", args) + "'.",
                    "give a number such as 100, or nothing");
        }
        return args.length == 0 ? 100 : Long.parseLong(args[0]);
    }
}
