package workshop.durability;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConfirmListener;
import com.rabbitmq.client.MessageProperties;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import workshop.durability.exercise.Receipts;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;

@ExerciseCheck
class ReceiptsCheck {
    private static final String QUEUE = "lesson05.receipts";

    record Answer(ConfirmListener listener, BiConsumer<Long, String> expect) {}

    private final List<String> accepted = new CopyOnWriteArrayList<>();
    private final List<String> refused = new CopyOnWriteArrayList<>();

    Answer answer(Consumer<String> onAccepted, Consumer<String> onRefused) {
        Receipts receipts = new Receipts(onAccepted, onRefused);
        return new Answer(receipts, receipts::expect);
    }

    @Test
    @Order(1)
    void everyCustomerHearsTheTruthOnABusyDay(Sandbox lab) throws Exception {
        Fixtures.declareClassic(lab, QUEUE, 40);
        Answer answer = answer(accepted::add, refused::add);
        Channel channel = lab.channel();
        channel.addConfirmListener(answer.listener());
        channel.confirmSelect();
        List<String> orders = Ledger.ids("order ", 60);
        for (String order : orders) {
            answer.expect().accept(channel.getNextPublishSeqNo(), order);
            channel.basicPublish("", QUEUE, MessageProperties.PERSISTENT_TEXT_PLAIN, order.getBytes(UTF_8));
        }
        channel.waitForConfirms(10_000); // listeners are called first

        assertThat(List.of(Set.copyOf(accepted), Set.copyOf(refused), accepted.size() + refused.size()))
                .withFailMessage(
                        "Sent 60 orders. The broker accepted 40 and refused 20, as the queue was full.%n"
                                + "Customers were told: %d accepted, %d refused.%n"
                                + "Each order needs its own answer, once. A nack is an answer, and one call may answer for many.",
                        accepted.size(), refused.size())
                .isEqualTo(List.of(Set.copyOf(orders.subList(0, 40)), Set.copyOf(orders.subList(40, 60)), 60));
    }

    /** How the broker groups and orders its answers is up to timing, so the awkward cases are replayed here. */
    @Test
    @Order(2)
    void answersMayComeInAnyOrderAndCoverMany() throws Exception {
        Answer answer = answer(accepted::add, refused::add);
        for (long n = 1; n <= 8; n++) {
            answer.expect().accept(n, String.valueOf(n));
        }

        answer.listener().handleAck(2, /* multiple= */ false);
        assertTold("an ack for 2 alone", "2", "");
        answer.listener().handleNack(5, /* multiple= */ false);
        assertTold("a nack for 5 alone", "2", "5");
        answer.listener().handleAck(4, /* multiple= */ true);
        assertTold("an ack for 4 with multiple", "1 2 3 4", "5");
        answer.listener().handleNack(7, /* multiple= */ true);
        assertTold("a nack for 7 with multiple", "1 2 3 4", "5 6 7");
    }

    private void assertTold(String latest, String expectedAccepted, String expectedRefused) {
        String expected = "accepted [" + expectedAccepted + "], refused [" + expectedRefused + "]";
        String told = "accepted [" + sorted(accepted) + "], refused [" + sorted(refused) + "]";
        assertThat(told)
                .withFailMessage(
                        "Orders 1 to 8 were sent, and the latest answer was %s.%nExpected so far: %s. Told: %s.%n"
                                + "multiple covers each unanswered order up to that number; without it, only that one.",
                        latest, expected, told)
                .isEqualTo(expected);
    }

    private static String sorted(List<String> orders) {
        return String.join(" ", orders.stream().sorted().toList());
    }
}
