package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import workshop.cluster.exercise.Payments;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;

/** Asks the broker where the copies are. OutageTest shows what one, two and three copies are worth. */
@ExerciseCheck(nodes = 3)
class PaymentsCheck {
    private static final String QUEUE = "lesson08.payments";

    interface Answer {
        void declare(Channel channel) throws Exception;
    }

    Answer answer() {
        return Payments::declare;
    }

    @Test
    void everyNodeHasACopyOfTheQueue(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        try {
            answer().declare(channel);
        } catch (IOException e) {
            throw new AssertionError("RabbitMQ refused the declaration: " + channel.getCloseReason(), e);
        }

        QueueInfo queue = lab.management().getQueue(lab.vhost(), QUEUE);
        assertThat(queue)
                .withFailMessage("declare returned, and there is no queue %s.", QUEUE)
                .isNotNull();
        assertThat(queue.getType())
                .withFailMessage(
                        "%s has 1 copy, on %s. When that node is down, so is every payment.%n"
                                + "It is a classic queue. RabbitMQ accepts arguments that it does not know, and"
                                + " ignores them.",
                        QUEUE, queue.getNode())
                .isNotEqualTo("classic")
                .withFailMessage(
                        "%s is a %s: a log that keeps each payment after its ack, for the next consumer to read.%n"
                                + "Another replicated type behaves like a queue.",
                        QUEUE, queue.getType())
                .isEqualTo("quorum");
        List<String> members = Objects.requireNonNullElse(queue.getMemberNodes(), List.of());
        assertThat(members)
                .withFailMessage(
                        "%s has copies on %d of the 3 nodes.%n"
                                + "A quorum queue needs more than half of its copies, so it takes 3 to outlive a node.",
                        QUEUE, members.size())
                .hasSize(3);
    }
}
