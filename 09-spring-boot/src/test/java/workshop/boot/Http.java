package workshop.boot;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;

/** A service's HTTP side, as a client sees it. */
public record Http(int port) {
    private static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private static final JsonMapper JSON = new JsonMapper();

    /** Returns the status. */
    public int order(String id, String customer) {
        return post(JSON.writeValueAsString(Map.of("id", id, "customer", customer, "cents", 1250)))
                .statusCode();
    }

    public HttpResponse<String> post(String body) {
        return post(body, "*/*");
    }

    public HttpResponse<String> post(String body, String accept) {
        return send(to("/orders")
                .header("Accept", accept)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(body)));
    }

    public HttpResponse<String> get(String path) {
        return send(to(path));
    }

    public boolean isUp(String group) {
        return get("/actuator/health/" + group).statusCode() == 200;
    }

    /** A gauge's value, or a timer's count. */
    public double metric(String name) {
        return JSON.readTree(get("/actuator/metrics/" + name).body())
                .at("/measurements/0/value")
                .asDouble();
    }

    private HttpRequest.Builder to(String path) {
        return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .timeout(Duration.ofSeconds(45));
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) {
        return CLIENT.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .join();
    }
}
