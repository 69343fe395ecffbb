package workshop.boot.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import tools.jackson.databind.json.JsonMapper;
import workshop.boot.orders.Order;
import workshop.lab.Wait;

/** Eight clients that place orders over HTTP. One that gets no answer, or a 503, sends its order to the other instance. */
final class Customers implements AutoCloseable {
    private final ExecutorService threads = Executors.newFixedThreadPool(8);
    private final List<Instance> orders;

    Customers(List<Instance> orders) {
        this.orders = orders;
    }

    /** One order in five needs a retry, and one in a hundred can never be paid. */
    static Order order(int number) {
        String customer = "Zoë " + number % 97;
        if (number % 5 == 0) {
            customer = PaymentsWithOneRetry.FAILS_ONCE;
        } else if (number % 100 == 66) {
            customer = PaymentsWithOneRetry.ALWAYS_FAILS;
        }
        return new Order("order-" + number, customer, 1 + number);
    }

    /** Completes when every order in the range has been taken. */
    CompletableFuture<Void> place(int from, int to) {
        return CompletableFuture.allOf(IntStream.range(from, to)
                .mapToObj(number -> CompletableFuture.runAsync(() -> place(number), threads))
                .toArray(CompletableFuture[]::new));
    }

    private void place(int number) {
        String body = JsonMapper.shared().writeValueAsString(order(number));
        AtomicInteger turn = new AtomicInteger(number);
        Wait.untilAsserted(() -> assertThat(status(orders.get(turn.getAndIncrement() % 2), body))
                .as("the answer to " + body)
                .isIn(200, 201));
    }

    private static int status(Instance instance, String body) {
        try {
            return instance.http.post(body).statusCode();
        } catch (CompletionException noAnswer) {
            return 0;
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
