package workshop.cluster;

import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.http.client.Client;
import com.rabbitmq.http.client.ClientParameters;
import com.rabbitmq.http.client.HttpClientException;
import com.rabbitmq.http.client.HttpException;
import com.rabbitmq.http.client.JdkHttpClientHttpLayer;
import java.net.MalformedURLException;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import workshop.common.Broker;
import workshop.common.Problem;
import workshop.common.Program;

/** Asks the management API once a second, and prints each alert as it starts and ends. Argument: the depth limit. */
public final class Monitor {
    private static final String BLIND = "the management API does not answer";

    private Monitor() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            long maxDepth = maxDepth(args);
            String vhost = broker.factory().getVirtualHost();
            Client api = connect(broker);
            System.out.println("Watching " + broker.managementUrl() + ". Ctrl-C stops.");
            Set<String> before = Set.of();
            do {
                Set<String> now;
                try {
                    now = Alerts.find(api, vhost, maxDepth);
                } catch (HttpException e) {
                    now = new TreeSet<>(before); // with no news, nothing counts as cleared
                    now.add(BLIND);
                }
                printNew("ALERT: ", now, before);
                printNew("Cleared: ", before, now);
                before = now;
            } while (Program.stillRunningAfter(Duration.ofSeconds(1)));
        });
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

    /** A client that has been let in, and that gives up on a frozen node. */
    private static Client connect(Broker broker) throws MalformedURLException, URISyntaxException {
        ConnectionFactory login = broker.factory();
        String url = broker.managementUrl();
        String authorization = JdkHttpClientHttpLayer.authorization(login.getUsername(), login.getPassword());
        Client api = new Client(new ClientParameters()
                .url(url + "/api/")
                .username(login.getUsername())
                .password(login.getPassword())
                .httpLayerFactory(JdkHttpClientHttpLayer.configure()
                        .requestBuilderConsumer(request ->
                                request.timeout(Duration.ofSeconds(15)).header("Authorization", authorization))
                        .create()));
        try {
            if (api.getNodes() == null || api.getQueues(login.getVirtualHost()) == null) { // null stands for a 404
                throw new Problem(
                        "The management API at " + url + " knows no virtual host '" + login.getVirtualHost() + "'.",
                        "check the path of RABBITMQ_URL, and RABBITMQ_MANAGEMENT_URL");
            }
            return api;
        } catch (HttpClientException e) {
            throw new Problem(
                    "The management API at " + url + " refused the user '" + login.getUsername() + "'.",
                    "check the password in RABBITMQ_URL, and give the user the tag 'monitoring'",
                    e);
        } catch (HttpException e) {
            throw new Problem(
                    "No management API answers at " + url + ".",
                    "start a cluster with ./workshop up --cluster, or set RABBITMQ_MANAGEMENT_URL",
                    e);
        }
    }
}
