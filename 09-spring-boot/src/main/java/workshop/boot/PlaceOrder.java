package workshop.boot;

import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import tools.jackson.databind.json.JsonMapper;

/** Places an order over HTTP, as curl would. Arguments, both optional: the customer, and the order's id. */
public final class PlaceOrder {
    private PlaceOrder() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        String url = System.getenv().getOrDefault("ORDERS_URL", "http://127.0.0.1:8080");
        String customer = args.length > 0 ? args[0] : "customer-1";
        String id = args.length > 1 ? args[1] : UUID.randomUUID().toString();
        String order = new JsonMapper().writeValueAsString(Map.of("id", id, "customer", customer, "cents", 1250));
        HttpRequest request = HttpRequest.newBuilder(URI.create(url).resolve("/orders"))
                .header("Content-Type", "application/json")
                .timeout(Duration.ofSeconds(30))
                .POST(HttpRequest.BodyPublishers.ofString(order))
                .build();
        try {
            var response = HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
            System.out.println(response.statusCode() + " " + response.body());
            System.exit(response.statusCode() < 300 ? 0 : 1);
        } catch (ConnectException e) {
            System.err.println("Nothing answers at " + url + ". Start Orders first, or set ORDERS_URL.");
            System.exit(1);
        }
    }
}
