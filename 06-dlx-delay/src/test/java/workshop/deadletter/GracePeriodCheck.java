package workshop.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.deadletter.Fixtures.PATIENCE;
import static workshop.deadletter.Fixtures.properties;
import static workshop.deadletter.exercise.GracePeriod.OVER;
import static workshop.deadletter.exercise.GracePeriod.WAITING;
import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.CONFIRM;

import com.rabbitmq.client.Channel;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import workshop.deadletter.exercise.GracePeriod;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Lasting;

@ExerciseCheck
class GracePeriodCheck {
    /** Too many milliseconds for an int. */
    private static final Duration DELAY = Duration.ofDays(60);

    interface Answer {
        void declare(Channel channel, Duration delay, int capacity) throws Exception;
    }

    Answer answer() {
        return GracePeriod::declare;
    }

    @Test
    @Order(1)
    void anOrderStillMovesOnAfterTheDelay(Sandbox lab) throws Exception {
        declare(lab, Duration.ofMillis(20), 5_000_000);
        requireSettings(lab, Duration.ofMillis(20), 5_000_000);

        lab.queues().publish("", WAITING, List.of("order 1"));

        assertThat(Wait.upTo(PATIENCE, () -> lab.queues().ready(OVER) == 1))
                .withFailMessage(
                        "An order with 20 ms to pay never reached %s.%n"
                                + "The queue still needs its dead-letter exchange and routing key.",
                        OVER)
                .isTrue();
    }

    @Test
    @Order(2)
    void aFullQueueLetsNoOrderLeaveEarly(Sandbox lab) throws Exception {
        declare(lab, DELAY, 10);
        QueueInfo queue = requireSettings(lab, DELAY, 10);
        Lasting.requireOfExchanges(lab.journal().events());
        QueueInfo over = QueueRules.byName(lab).get(OVER);
        require(
                !over.getType().equals("quorum")
                        || QueueRules.number(over, "x-delivery-limit") < 0
                        || Lasting.queue(over).hasAPlaceToPark(lab.journal().events()),
                OVER + " has " + QueueRules.limitOf(over) + ", and no queue takes the orders that it gives up on.");
        Channel checkout = lab.factory().newConnection("the checkout").createChannel();
        checkout.confirmSelect();
        for (String order : Ledger.ids("order ", 25)) {
            checkout.basicPublish("", WAITING, properties().deliveryMode(2).build(), order.getBytes(UTF_8));
            checkout.waitForConfirms(10_000); // can overlook a nack, so the journal does the counting
        }

        int accepted = lab.journal().count(CONFIRM);
        int waiting = lab.queues().ready(WAITING);
        lab.journal().note("order 1", "the queue has confirmed " + accepted + " orders, and holds " + waiting);
        require(
                waiting == accepted,
                accepted + " orders were given 60 days to pay, and " + (accepted - waiting)
                        + " of them left the queue at once, starting with order 1.\n"
                        + "By default a full queue makes room by dead-lettering its oldest message.");
        require(
                lab.queues().ready(OVER) == 0,
                "order 25 was refused by the full queue and dead-lettered too, so it would be cancelled.");
        require(waiting >= 8, "The queue has a capacity of 10, and was full after " + waiting + " orders.");
        lab.journal().forgetEvents();
        Lasting.queue(queue).requireKeepsItsMessages();
        Lasting.queue(queue).requireSafeDeadLetters();
        require(
                !queue.getArguments().containsKey("x-max-length-bytes"),
                "The queue has a limit in bytes too, so a few large orders would fill it. Limit only their number.");

        aRestartLosesNoOrder(lab, waiting);
        QueueRules.requireAnOldOneIsReported(lab, OVER, () -> declare(lab, DELAY, 10));
    }

    private void aRestartLosesNoOrder(Sandbox lab, int waiting) throws Exception {
        lab.queues().publish("", OVER, List.of("order 26"));
        declare(lab, DELAY, 10);
        requireStillThere(lab, waiting);
        boolean threw = catchThrowable(() -> declare(lab, DELAY, 20)) != null;
        requireStillThere(lab, waiting);
        require(threw, "The queue exists with another capacity, and declare hid that. Let the broker's error out.");
    }

    private static void requireStillThere(Sandbox lab, int waiting) throws Exception {
        require(
                lab.queues().ready(WAITING) == waiting && lab.queues().ready(OVER) == 1,
                "declare ran again, as it does at each start, and orders were gone. Do not delete or empty a queue.");
    }

    private void declare(Sandbox lab, Duration delay, int capacity) throws Exception {
        answer().declare(lab.factory().newConnection("the program").createChannel(), delay, capacity);
    }

    private static QueueInfo requireSettings(Sandbox lab, Duration delay, int capacity) {
        Map<String, QueueInfo> queues = QueueRules.byName(lab);
        require(queues.containsKey(WAITING) && queues.containsKey(OVER), "Keep both queues, with their names.");
        QueueInfo waiting = queues.get(WAITING);
        long limit = QueueRules.number(waiting, "x-max-length");
        require(
                Math.abs(limit - capacity) <= 2,
                "The capacity is " + capacity + ", and the queue has "
                        + (limit == Long.MAX_VALUE ? "no x-max-length" : "a limit of " + limit) + ".\n"
                        + "Keep the limit that is asked for, or a burst can fill the broker.");
        QueueRules.requireTtl(waiting, delay);
        QueueRules.requireWaitsForItsConsumer(queues.get(OVER));
        return waiting;
    }
}
