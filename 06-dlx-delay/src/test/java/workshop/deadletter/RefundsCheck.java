package workshop.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.deadletter.Fixtures.DEAD;
import static workshop.deadletter.Fixtures.PATIENCE;
import static workshop.deadletter.Fixtures.declareDeadLettering;
import static workshop.deadletter.Fixtures.publisher;
import static workshop.deadletter.Fixtures.text;
import static workshop.deadletter.exercise.Refunds.PARKED;
import static workshop.deadletter.exercise.Refunds.WAITING;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import workshop.common.ConfirmedPublisher;
import workshop.deadletter.exercise.Refunds;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@ExerciseCheck
class RefundsCheck {
    private static final int ENDLESS = 10;

    interface Answer {
        void retryOrPark(AMQP.BasicProperties properties, byte[] body) throws Exception;
    }

    Answer answer(ConfirmedPublisher publisher) {
        return new Refunds(publisher)::retryOrPark;
    }

    @Test
    @Order(1)
    void eachRefundIsParkedAfterThreeAttempts(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        declareDeadLettering(channel, WAITING, Map.of("x-message-ttl", 1));
        Topology.declareQueue(channel, PARKED, Map.of());
        ConfirmedPublisher publisher = publisher(lab);

        for (String refund : List.of("refund 1", "refund 2", "refund 1")) { // the last is a replay
            lab.queues().publish("", DEAD, List.of(refund));
            int attempts = 0;
            while (attempts < ENDLESS && lab.queues().ready(DEAD) > 0) {
                GetResponse failed = lab.queues().drain(DEAD).get(0);
                attempts++;
                answer(publisher).retryOrPark(failed.getProps(), failed.getBody()); // a new worker each time
                assertThat(Wait.upTo(
                                PATIENCE,
                                () -> lab.queues().ready(DEAD) + lab.queues().ready(PARKED) > 0))
                        .withFailMessage(
                                "Lost: %s. After attempt %d it was neither retried nor parked.", refund, attempts)
                        .isTrue();
            }
            assertThat(attempts)
                    .withFailMessage(
                            "A refund failed %d times and is still going round.%n"
                                    + "The count must travel with the message, and x-death starts again on each copy that we publish.",
                            attempts)
                    .isLessThan(ENDLESS);
            assertThat(attempts)
                    .withFailMessage(
                            "A refund was parked after attempt %d. Each one that is sent gets 3 attempts.", attempts)
                    .isEqualTo(3);
            assertThat(lab.queues().drain(PARKED))
                    .withFailMessage(
                            "The parked refund must be there once, with the body and id that it was sent with.")
                    .map(message -> text(message) + "/" + message.getProps().getMessageId())
                    .containsExactly(refund + "/" + refund);
        }
    }

    @Test
    @Order(2)
    void aCopyThatIsNotConfirmedIsAnError(Sandbox lab) {
        Answer answer = answer(publisher(lab));
        AMQP.BasicProperties properties =
                Fixtures.properties().messageId("refund 1").build();

        assertThat(catchThrowable(() -> answer.retryOrPark(properties, "refund 1".getBytes(UTF_8))))
                .withFailMessage(
                        "No queue took the copy, yet retryOrPark returned. The caller acks, and the refund is lost.%n"
                                + "Wait for the outcome of the publish, and throw unless it is confirmed.")
                .isNotNull();
    }
}
