package workshop.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Base64;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import workshop.common.Problem;

/**
 * Reads RabbitMQ's HTTP API. No answer is an IOException, and a wrong answer is a Problem, so neither can pass for good
 * news. The answers stay JSON trees, because a figure that is missing must not be read as 0.
 */
public final class ManagementApi {
    private static final String CHECK_URL = "check the address (RABBITMQ_MANAGEMENT_URL); if the broker has a"
            + " management.path_prefix, the address must end with it, as in http://host:15672/prefix";

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final String url;
    private final ConnectionFactory login;

    /** Takes the user, the password and the virtual host from the factory. */
    public ManagementApi(String url, ConnectionFactory login) {
        this.url = url;
        this.login = login;
    }

    JsonNode nodes() throws IOException, InterruptedException {
        return read(get("nodes"), nodes -> !nodes.isEmpty() && isListWith("running", nodes));
    }

    /** The health check knows the alarms even when the metrics collector is off. It reports them with status 503. */
    JsonNode alarms() throws IOException, InterruptedException {
        Predicate<JsonNode> expected =
                check -> check.path("status").asString("").equals("ok") || isListWith("resource", check.path("alarms"));
        return read(get("health/checks/alarms"), expected).path("alarms");
    }

    JsonNode queues() throws IOException, InterruptedException {
        return queues("");
    }

    /** Asks each queue for its depth. That is more work for the broker, but needs no metrics collector. */
    JsonNode queueDepths() throws IOException, InterruptedException {
        return queues("?disable_stats=true&enable_queue_totals=true");
    }

    private JsonNode queues(String query) throws IOException, InterruptedException {
        String vhost = login.getVirtualHost();
        HttpResponse<String> response =
                get("queues/" + URLEncoder.encode(vhost, UTF_8).replace("+", "%20") + query);
        if (response.statusCode() == 404) {
            throw problem("knows no virtual host '" + vhost + "'", "check the path of RABBITMQ_URL");
        }
        return read(response, queues -> isListWith("name", queues));
    }

    private HttpResponse<String> get(String path) throws IOException, InterruptedException {
        var response = http.sendAsync(request(path), BodyHandlers.ofString());
        try {
            return response.get(15, SECONDS); // a request's own timeout would not cover a body that stops halfway
        } catch (ExecutionException e) {
            Throwable cause = e.getCause();
            throw new IOException(cause instanceof ConnectException ? "cannot connect" : String.valueOf(cause), e);
        } catch (TimeoutException e) {
            throw new IOException("no answer in 15 seconds", e);
        } finally {
            response.cancel(/* mayInterruptIfRunning= */ true);
        }
    }

    private HttpRequest request(String path) {
        byte[] credentials = (login.getUsername() + ":" + login.getPassword()).getBytes(UTF_8);
        try {
            return HttpRequest.newBuilder(URI.create(url + "/api/" + path))
                    .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials))
                    .build();
        } catch (IllegalArgumentException e) {
            throw new Problem("Java's HTTP client cannot use the address " + url + ".", CHECK_URL, e);
        }
    }

    private JsonNode read(HttpResponse<String> response, Predicate<JsonNode> expected) {
        int status = response.statusCode();
        if (status == 401 || status == 403) {
            throw problem(
                    "refused the user '" + login.getUsername() + "'",
                    "check the password in RABBITMQ_URL; the user needs the tag 'monitoring' and the virtual host");
        }
        String surprise = "answered with HTTP status " + status + ", and not with RabbitMQ's figures";
        try {
            JsonNode answer = JsonMapper.shared().readTree(response.body());
            if ((status == 200 || answer.has("alarms")) && expected.test(answer)) {
                return answer;
            }
            throw problem(surprise, CHECK_URL);
        } catch (JacksonException e) {
            throw problem(surprise + ": the answer is not JSON", CHECK_URL);
        }
    }

    private static boolean isListWith(String field, JsonNode list) {
        return list.isArray() && list.valueStream().allMatch(item -> item.has(field));
    }

    private Problem problem(String what, String nextStep) {
        return new Problem("The management API at " + url + " " + what + ".", nextStep);
    }
}
