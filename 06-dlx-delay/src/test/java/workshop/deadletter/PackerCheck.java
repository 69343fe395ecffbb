package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.deadletter.Fixtures.DEAD;
import static workshop.deadletter.Fixtures.PATIENCE;
import static workshop.deadletter.Fixtures.declareDeadLettering;

import com.rabbitmq.client.Channel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.common.Subscription;
import workshop.deadletter.exercise.Packer;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@ExerciseCheck
class PackerCheck {
    private static final String QUEUE = "lesson06.packing";
    private static final int ENDLESS = 50;

    interface Answer {
        Subscription consume(Channel channel, String queue, Consumer<String> pack) throws Exception;
    }

    Answer answer() {
        return Packer::consume;
    }

    @Test
    void aHiccupIsRetriedAndPoisonIsDeadLettered(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        declareDeadLettering(channel, QUEUE, Map.of());
        Ledger ledger = new Ledger("good orders");
        ledger.confirmed(List.of("order 2", "order 3", "order 4"));
        lab.queues().publish("", QUEUE, Ledger.ids("order ", 4));
        AtomicInteger poison = new AtomicInteger();
        AtomicInteger hiccup = new AtomicInteger();

        answer().consume(channel, QUEUE, order -> {
            if (order.equals("order 1")) {
                poison.incrementAndGet();
                throw new IllegalStateException("no box is big enough");
            }
            if (order.equals("order 3") && hiccup.incrementAndGet() == 1) {
                throw new IllegalStateException("the tape jammed");
            }
            ledger.applied(order);
        });

        Wait.upTo(
                PATIENCE,
                () -> poison.get() >= ENDLESS
                        || !channel.isOpen()
                        || (ledger.distinctCount() + lab.queues().ready(DEAD) >= 4
                                && lab.journal().unacked() == 0));
        assertThat(channel.isOpen())
                .withFailMessage("The channel closed, so nothing more is packed.%n"
                        + "Settle each delivery exactly once, and let no exception out of the callback.")
                .isTrue();
        assertThat(poison.get() >= ENDLESS || lab.queues().ready(QUEUE) > 0)
                .withFailMessage(
                        "Order 1 can never be packed, and was tried %d times. Packed meanwhile: %d of 3 others.%n"
                                + "A requeued message returns to the head of the queue, and a classic queue sets no limit.",
                        poison.get(), ledger.distinctCount())
                .isFalse();
        assertThat(ledger.isExact())
                .withFailMessage("%s%nOrder 3 failed only once. It needs a second chance.", ledger.report())
                .isTrue();
        assertThat(lab.queues().drainTexts(DEAD))
                .withFailMessage(
                        "Order 1, and no other, should be among the dead letters, where someone can look at it.%n"
                                + "An ack throws a message away. A reject without requeue dead-letters it.")
                .containsExactly("order 1");
        assertThat(lab.journal().unacked())
                .withFailMessage("An order was packed and never acknowledged, so it would be packed again.")
                .isZero();
    }
}
