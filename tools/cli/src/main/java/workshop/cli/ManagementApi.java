package workshop.cli;

import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.http.client.Client;
import java.time.Duration;
import java.util.function.Function;
import workshop.common.Broker;
import workshop.common.Problem;
import workshop.lab.server.Management;

/** A question to the management API of the learner's own broker. */
final class ManagementApi {
    private static final Duration LIMIT = Duration.ofSeconds(30);

    private ManagementApi() {}

    static <T> T ask(Broker broker, Function<Client, T> question) {
        ConnectionFactory settings = broker.factory();
        String url = broker.managementUrl();
        try {
            return question.apply(Management.client(url, settings.getUsername(), settings.getPassword(), LIMIT));
        } catch (RuntimeException e) {
            throw new Problem(
                    "The management API at " + url + " does not answer, or refuses the user '" + settings.getUsername()
                            + "'.",
                    "enable the rabbitmq_management plugin, give the user the management tag, or set RABBITMQ_MANAGEMENT_URL",
                    e);
        }
    }
}
