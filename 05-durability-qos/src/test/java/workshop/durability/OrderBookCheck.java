package workshop.durability;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.durability.exercise.OrderBook;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@ExerciseCheck
class OrderBookCheck {
    private static final String QUEUE = "lesson05.order-book";

    interface Answer {
        void record(Channel channel, String id, String text) throws Exception;
    }

    Answer answer() {
        return OrderBook::record;
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // a broker has to boot
    void ordersSurviveACrashOfTheBroker(Sandbox lab) throws Exception {
        Ledger ledger = new Ledger("orders");
        Channel channel = lab.channel();
        assertTimeoutPreemptively(
                Duration.ofSeconds(10),
                () -> {
                    for (String order : Ledger.ids("order ", 5)) {
                        answer().record(channel, "id of " + order, order);
                        ledger.confirmed(order);
                    }
                },
                "record did not return.");
        assertThat(catchThrowable(() -> lab.queues().ready(QUEUE)))
                .withFailMessage(
                        "There is no queue %s for others to read. It must be durable, and not exclusive.", QUEUE)
                .isNull();
        assertThat(lab.queues().ready(QUEUE))
                .withFailMessage(
                        "Recorded 5 orders, and the queue holds %d. Each must be there once when record returns.",
                        lab.queues().ready(QUEUE))
                .isEqualTo(5);

        if ("quorum".equals(lab.management().getQueue(lab.vhost(), QUEUE).getType())) {
            lab.node().saveNewQuorumQueues();
        }
        lab.node().kill();
        lab.node().start();

        List<GetResponse> survivors = lab.queues().drain(QUEUE);
        survivors.forEach(message -> ledger.applied(new String(message.getBody(), UTF_8)));
        assertThat(ledger.isExact())
                .withFailMessage(
                        "The broker confirmed every order, was killed, and came back. %s%n"
                                + "The queue survived, because it is durable. That says nothing about the messages in it.",
                        ledger.report())
                .isTrue();
        assertThat(survivors.get(0).getProps().getMessageId())
                .withFailMessage("The orders survived, but without their message ids. Keep those in the properties.")
                .isEqualTo("id of order 1");

        lab.queues().policy("lesson05.full", QUEUE, Map.of("max-length", 1, "overflow", "reject-publish"));
        Channel again = lab.channel();
        assertThat(Wait.upTo(
                        Duration.ofSeconds(3),
                        () -> catchThrowable(() -> answer().record(again, "one more id", "one more")) != null))
                .withFailMessage("The queue was full and refused an order, yet record returned as if it was safe.%n"
                        + "Only the confirm says that the broker has it. Wait for that, and let a failure through.")
                .isTrue();
    }
}
