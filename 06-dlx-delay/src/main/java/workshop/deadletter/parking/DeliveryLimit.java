package workshop.deadletter.parking;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Broker;

/** The delivery limit that is in force on a queue. A policy can override the argument, and AMQP does not show that. */
public final class DeliveryLimit {
    /** The queue never drops a message for being handed back. */
    public static final int NONE = -1;
    /** What to assume when the limit is not known: no message may be handed back even once. */
    public static final int STRICTEST = 0;

    private static final Logger log = LoggerFactory.getLogger(DeliveryLimit.class);
    private static final Pattern LIMIT = Pattern.compile("\"delivery_limit\":(-?\\d{1,9})");
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    private DeliveryLimit() {}

    /** Asks the management API. With no answer, warns and returns {@link #STRICTEST}. */
    public static int of(Broker broker, String queue) throws InterruptedException {
        try {
            String json = ask(broker, queue);
            Matcher limit = LIMIT.matcher(json);
            if (limit.find()) {
                return Math.max(NONE, Integer.parseInt(limit.group(1)));
            }
            // A classic queue has no limit. Before RabbitMQ 4.2.5, the answer has none for a quorum queue either.
            return json.contains("\"type\":\"classic\"") ? NONE : STRICTEST;
        } catch (IOException | IllegalArgumentException e) {
            log.warn(
                    "{} did not tell the delivery limit of {} ({}), so what stays parked is replaced by a copy",
                    broker.managementUrl(),
                    queue,
                    e.toString());
            return STRICTEST;
        }
    }

    private static String ask(Broker broker, String queue) throws IOException, InterruptedException {
        ConnectionFactory settings = broker.factory();
        String login = settings.getUsername() + ":" + settings.getPassword();
        // Statistics are up to 5 seconds old. Without them, the broker works the limit out now.
        URI uri = URI.create(broker.managementUrl() + "/api/queues/" + escape(settings.getVirtualHost()) + "/"
                + escape(queue) + "?disable_stats=true&columns=type,delivery_limit");
        HttpRequest request = HttpRequest.newBuilder(uri)
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
                .version(HttpClient.Version.HTTP_1_1)
                .timeout(TIMEOUT)
                .build();
        HttpResponse<String> response = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
        if (response.statusCode() != 200) {
            throw new IOException("HTTP status " + response.statusCode());
        }
        return response.body();
    }

    private static String escape(String name) {
        return URLEncoder.encode(name, UTF_8).replace("+", "%20");
    }
}
