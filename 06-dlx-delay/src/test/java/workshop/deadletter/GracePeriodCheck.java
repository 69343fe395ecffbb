package workshop.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.deadletter.Fixtures.PATIENCE;
import static workshop.deadletter.Fixtures.properties;
import static workshop.deadletter.exercise.GracePeriod.OVER;
import static workshop.deadletter.exercise.GracePeriod.WAITING;

import com.rabbitmq.client.Channel;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import workshop.deadletter.exercise.GracePeriod;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@ExerciseCheck
class GracePeriodCheck {
    interface Answer {
        void declare(Channel channel, Duration delay, int capacity) throws Exception;
    }

    Answer answer() {
        return GracePeriod::declare;
    }

    @Test
    @Order(1)
    void aFullQueueLetsNoOrderLeaveEarly(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        answer().declare(channel, Duration.ofMinutes(10), 10);
        channel.confirmSelect();
        int accepted = 0;
        for (String order : Ledger.ids("order ", 25)) {
            channel.basicPublish("", WAITING, properties().deliveryMode(2).build(), order.getBytes(UTF_8));
            accepted += channel.waitForConfirms(10_000) ? 1 : 0;
        }

        int waiting = lab.queues().ready(WAITING);
        assertThat(waiting)
                .withFailMessage(
                        "%d orders were given 10 minutes to pay, and %d of them left the queue at once.%n"
                                + "By default a full queue makes room by dead-lettering its oldest message.",
                        accepted, accepted - waiting)
                .isEqualTo(accepted);
        assertThat(lab.queues().ready(OVER))
                .withFailMessage(
                        "Orders that the full queue refused were dead-lettered too, so they would be cancelled.")
                .isZero();
        assertThat(waiting) // a quorum queue may overshoot its limit by a few
                .withFailMessage(
                        "The queue took %d of 25 orders with a capacity of 10.%n"
                                + "Keep the limit: without one, a burst can fill the broker.",
                        waiting)
                .isBetween(10, 20);
    }

    @Test
    @Order(2)
    void anOrderStillMovesOnAfterTheDelay(Sandbox lab) throws Exception {
        answer().declare(lab.channel(), Duration.ofMillis(20), 10);

        lab.queues().publish("", WAITING, List.of("order 1"));

        assertThat(Wait.upTo(PATIENCE, () -> lab.queues().ready(OVER) == 1))
                .withFailMessage(
                        "An order with 20 ms to pay never reached %s.%n"
                                + "The queue still needs its TTL and its dead-letter exchange.",
                        OVER)
                .isTrue();
    }
}
