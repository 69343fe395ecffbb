package workshop.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;
import workshop.common.Broker;
import workshop.common.Problem;

/** The switch of a virtual host's firehose: {@code rabbitmqctl trace_on}, through the management API. */
final class Firehose {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String managementUrl;
    private final HttpRequest.Builder virtualHost;

    Firehose(Broker broker) {
        var settings = broker.factory();
        byte[] login = (settings.getUsername() + ":" + settings.getPassword()).getBytes(UTF_8);
        String name = URLEncoder.encode(settings.getVirtualHost(), UTF_8).replace("+", "%20");
        managementUrl = broker.managementUrl();
        virtualHost = HttpRequest.newBuilder(URI.create(managementUrl + "/api/vhosts/" + name))
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login))
                .header("Content-Type", "application/json")
                .timeout(Duration.ofSeconds(10));
    }

    /** Returns whether it was on before. */
    boolean turn(boolean on) throws InterruptedException {
        // A PUT replaces the description and the tags too, so they are read first and sent back.
        ObjectNode settings = JsonMapper.shared().readValue(call(virtualHost.GET()), ObjectNode.class);
        boolean wasOn = settings.path("tracing").asBoolean(false);
        settings.retain("description", "tags", "default_queue_type").put("tracing", on);
        call(virtualHost.PUT(HttpRequest.BodyPublishers.ofString(settings.toString())));
        return wasOn;
    }

    private String call(HttpRequest.Builder request) throws InterruptedException {
        try {
            HttpResponse<String> response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
            if (response.statusCode() / 100 != 2) {
                throw new Problem(
                        "The management API would not switch tracing: HTTP " + response.statusCode() + ".",
                        "put a user with the administrator tag in RABBITMQ_URL, and check RABBITMQ_MANAGEMENT_URL");
            }
            return response.body();
        } catch (IOException e) {
            throw new Problem(
                    "No management API answers at " + managementUrl + ".",
                    "check that the broker is up with its management plugin, or set RABBITMQ_MANAGEMENT_URL",
                    e);
        }
    }
}
