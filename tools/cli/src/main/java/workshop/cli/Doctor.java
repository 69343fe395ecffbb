package workshop.cli;

import com.rabbitmq.client.Connection;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import workshop.cli.course.Course;
import workshop.cli.judge.Compiler;
import workshop.common.Broker;
import workshop.common.Diagnosis;
import workshop.common.Redis;
import workshop.lab.server.Backend;

@Command(
        name = "doctor",
        description = "Get the servers, and say what is missing. Exit status 0: stories, checks and tests can run.")
final class Doctor implements Callable<Integer> {
    @Override
    public Integer call() {
        System.out.println("For run, check, watch and mvn verify:");
        boolean java = report("Java", () -> {
            var unused = new Compiler(Course.find().root());
            return "JDK " + Runtime.version().feature();
        });
        boolean servers = report("Private servers", Doctor::backend);
        System.out.println("For mains that you run by hand:");
        if (report("RABBITMQ_URL", Doctor::broker)) {
            report("Management UI", () -> {
                ManagementApi.ask(Broker.fromEnvironment(), api -> api.whoAmI().getName());
                return Broker.fromEnvironment().managementUrl();
            });
        }
        report("REDIS_URL (lessons 06 and 07)", () -> {
            Redis.fromEnvironment().close();
            return "answers";
        });
        return java && servers ? 0 : 1;
    }

    /** Only a download shows whether a download works. */
    private static String backend() {
        Backend backend = Backend.choose();
        return backend.name() + ", " + backend.prepare();
    }

    private static String broker() throws Exception {
        Broker broker = Broker.fromEnvironment();
        try (Connection connection = broker.factory().newConnection(broker.addresses(), "workshop doctor")) {
            return "RabbitMQ " + connection.getServerProperties().get("version") + " at " + broker;
        } catch (Exception e) {
            throw Diagnosis.ofConnecting(e, broker);
        }
    }

    private static boolean report(String what, Callable<String> probe) {
        try {
            System.out.println(Terminal.green("  ✓ " + what) + ": " + probe.call());
            return true;
        } catch (Exception e) {
            System.out.print(Terminal.red("  ✗ " + what) + "\n"
                    + String.valueOf(e.getMessage()).indent(4));
            return false;
        }
    }
}
