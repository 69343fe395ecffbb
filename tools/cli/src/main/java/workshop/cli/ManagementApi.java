package workshop.cli;

import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.http.client.Client;
import com.rabbitmq.http.client.ClientParameters;
import java.net.MalformedURLException;
import java.net.URISyntaxException;
import java.util.function.Function;
import workshop.common.Broker;
import workshop.common.Problem;

/** A question to the management API of the learner's own broker. */
final class ManagementApi {
    private ManagementApi() {}

    static <T> T ask(Broker broker, Function<Client, T> question) {
        ConnectionFactory settings = broker.factory();
        String url = broker.managementUrl();
        try {
            return question.apply(new Client(new ClientParameters()
                    .url(url + "/api/")
                    .username(settings.getUsername())
                    .password(settings.getPassword())));
        } catch (MalformedURLException | URISyntaxException | RuntimeException e) {
            throw new Problem(
                    "The management API at " + url + " does not answer, or refuses the user '" + settings.getUsername()
                            + "'.",
                    "enable the rabbitmq_management plugin, give the user the management tag, or set RABBITMQ_MANAGEMENT_URL",
                    e);
        }
    }
}
