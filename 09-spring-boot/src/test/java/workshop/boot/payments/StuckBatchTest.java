package workshop.boot.payments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.boot.Events.PARKED;
import static workshop.boot.Events.QUEUE;
import static workshop.boot.Events.body;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageBuilder;
import workshop.boot.Running;
import workshop.boot.Tables;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Batches that would never reach their ack. The test plays the container, so that it chooses what is in a batch. */
@LabTest
class StuckBatchTest {
    private final List<String> calls = new CopyOnWriteArrayList<>();

    @Test
    void aMessageThatKillsTheProcessIsParkedAlone(Sandbox lab) throws Exception {
        PaymentGateway gateway = (key, order) -> {
            calls.add(key);
            if (key.equals("killer")) {
                throw new StackOverflowError(); // the container would end the JVM
            }
        };
        try (Running payments = Running.payments(lab, gateway)) {
            OrderListener listener = payments.context().getBean(OrderListener.class);
            List<Message> deadly = batch("x-delivery-count", 3L, "before", "killer", "after");
            for (int crash = 0; crash < 3; crash++) {
                assertThatThrownBy(() -> listener.onOrders(deadly)).isInstanceOf(StackOverflowError.class);
            }
            listener.onOrders(deadly);
            assertThat(calls).containsExactly("before", "killer", "killer", "killer", "after");
            assertThat(new Tables(lab).paid()).containsExactlyInAnyOrder("before", "after");
            assertThat(lab.queues().drainTexts(PARKED)).containsExactly(body("killer"));
        }
    }

    @Test
    void aSlowBatchPostponesItsRestAndUsesUpNoRetry(Sandbox lab) throws Exception {
        PaymentGateway slow = (key, order) -> {
            calls.add(key);
            Wait.upTo(Duration.ofMillis(400), () -> false);
        };
        try (Running payments =
                Running.payments(lab, slow, "payments.batch-time-limit=300ms", "payments.retry-delays=1h")) {
            // One more failed call would park them.
            payments.context().getBean(OrderListener.class).onOrders(batch("payments-failed-calls", 1, "a", "b", "c"));

            assertThat(calls).hasSizeLessThan(2); // on a busy machine, even the first may be too late
            assertThat(new Tables(lab).paid()).isEqualTo(calls);
            assertThat(lab.queues().drain(QUEUE + ".after-3600000ms"))
                    .hasSize(3 - calls.size())
                    .allSatisfy(
                            copy -> assertThat(copy.getProps().getHeaders()).containsEntry("payments-failed-calls", 1));
        }
    }

    private static List<Message> batch(String header, Object value, String... orders) {
        return Stream.of(orders)
                .map(order -> MessageBuilder.withBody(body(order).getBytes(UTF_8))
                        .setMessageId(order)
                        .setContentType("application/json")
                        .setHeader(header, value)
                        .build())
                .toList();
    }
}
