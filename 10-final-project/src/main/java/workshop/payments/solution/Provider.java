package workshop.payments.solution;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Map;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** The payment provider's API. */
final class Provider {
    private static final Duration TIME_LIMIT = Duration.ofSeconds(2);

    private final HttpClient http = HttpClient.newHttpClient();
    private final URI charges;

    Provider(String url) {
        charges = URI.create(url + "/charges");
    }

    /** Returns the id of the charge. After an IOException the card may or may not have been charged: ask again. */
    String charge(Order order) throws Hopeless, IOException {
        var charge = Map.of("orderId", order.id(), "amountCents", order.amountCents(), "card", order.card());
        HttpRequest request = HttpRequest.newBuilder(charges)
                .header("Idempotency-Key", order.id()) // the same for each try, each repeat and each instance
                .header("Content-Type", "application/json")
                .timeout(TIME_LIMIT)
                .POST(BodyPublishers.ofByteArray(JsonMapper.shared().writeValueAsBytes(charge)))
                .build();
        try {
            HttpResponse<String> answer = http.send(request, BodyHandlers.ofString());
            String failure = "the provider answered " + answer.statusCode() + " " + answer.body();
            return switch (answer.statusCode()) {
                case 201 ->
                    JsonMapper.shared().readTree(answer.body()).path("chargeId").stringValue();
                case 400, 402, 422 -> throw new Hopeless(failure);
                default -> throw new IOException(failure);
            };
        } catch (JacksonException e) {
            throw new IOException("the provider's answer cannot be read", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while waiting for the provider", e);
        }
    }
}
