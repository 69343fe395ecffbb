package workshop.payments;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import workshop.payments.shop.Books;
import workshop.payments.shop.Customers;
import workshop.payments.shop.Entry;
import workshop.payments.shop.Luck;
import workshop.payments.shop.ProviderServer;

/** The provider does what the README says. */
@Timeout(120)
class ProviderTest {
    private static final HttpClient HTTP = HttpClient.newHttpClient();
    private static final String ORDER = "{\"orderId\": \"order-1\", \"amountCents\": 499, \"card\": \"tok_1\"}";
    private static final String CHARGED = "201 {\"chargeId\":\"ch_1001\"}";

    private final Books books = new Books();
    private volatile Consumer<Entry> beforeAnswer = entry -> {};
    private ProviderServer provider;

    @BeforeEach
    void start() throws IOException {
        provider = new ProviderServer(0, books, entry -> beforeAnswer.accept(entry));
    }

    @AfterEach
    void stop() {
        provider.close();
    }

    @Test
    void aKeyChargesOnceAndOnlyForItsOwnFields() throws Exception {
        assertThat(post(ORDER, "a")).isEqualTo(CHARGED);
        assertThat(post(ORDER, "a")).isEqualTo(CHARGED);
        assertThat(post(ORDER.replace("499", "500"), "a")).isEqualTo("422 {\"error\":\"key_reused\"}");
        assertThat(books.charges("order-1")).containsExactly("ch_1001");

        post(ORDER, "b");
        post(ORDER, null);
        post(ORDER, null);
        assertThat(books.charges("order-1")).hasSize(4);
    }

    @Test
    void aChargeWhoseAnswerWasLostIsFoundByItsKey() throws Exception {
        books.expect(new Customers(1).next(Luck.LOST));

        assertThatIOException().isThrownBy(() -> post(ORDER, "a"));
        assertThat(books.charges("order-1")).containsExactly("ch_1001");
        assertThat(post(ORDER, "a")).startsWith("409 ");
        assertThat(post(ORDER, "a")).isEqualTo(CHARGED);
        assertThat(books.charges("order-1")).hasSize(1);
    }

    @Test
    void aKeyIsBusyUntilItsAnswerIsSent() throws Exception {
        CompletableFuture<String> meanwhile = new CompletableFuture<>();
        beforeAnswer = entry -> {
            if (entry.charged()) {
                meanwhile.complete(show(HTTP.sendAsync(request(ORDER, "a"), BodyHandlers.ofString())
                        .join()));
            }
        };

        assertThat(post(ORDER, "a")).isEqualTo(CHARGED);
        assertThat(meanwhile).isCompletedWithValue("409 {\"error\":\"in_progress\"}");
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            499;     4.5;                   invalid_amount
            499;     "499";                 invalid_amount
            499;     0;                     invalid_amount
            499;     99999999999999999999;  invalid_amount
            "tok_1"; null;                  invalid_card
            order-1; order 1;               invalid_order_id
            {;       [;                     invalid_order_id
            """)
    void anInvalidRequestChargesNothing(String right, String wrong, String error) throws Exception {
        assertThat(post(ORDER.replace(right, wrong), "a")).isEqualTo("400 {\"error\":\"" + error + "\"}");
        assertThat(post(ORDER, "a")).isEqualTo(CHARGED);
    }

    private String post(String body, String key) throws IOException, InterruptedException {
        return show(HTTP.send(request(body, key), BodyHandlers.ofString()));
    }

    private HttpRequest request(String body, String key) {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(provider.url() + "/charges")).POST(BodyPublishers.ofString(body));
        return (key == null ? request : request.header("Idempotency-Key", key)).build();
    }

    private static String show(HttpResponse<String> answer) {
        return answer.statusCode() + " " + answer.body();
    }
}
