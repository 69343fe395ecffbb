package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.Require.require;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import workshop.cluster.exercise.Payments;
import workshop.lab.ExerciseCheck;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Lasting;

/** Asks the broker where the copies are. OutageTest shows what one, two and three copies are worth. */
@ExerciseCheck(nodes = 3)
class PaymentsCheck {
    private static final String QUEUE = "lesson08.payments";
    private static final int DEFAULT_DELIVERY_LIMIT = 20;

    interface Answer {
        void declare(Channel channel) throws Exception;
    }

    Class<?> answer() {
        return Payments.class;
    }

    @Test
    void everyNodeHasACopyOfTheQueueAndItKeepsItsPayments(Sandbox lab) throws Exception {
        startTheProgram("RabbitMQ refused the declaration: ", lab);

        QueueInfo queue = lab.management().getQueue(lab.vhost(), QUEUE);
        hasThreeCopies(queue);
        Lasting.requireOfAll(lab.journal().events());
        for (QueueInfo other : lab.management().getQueues(lab.vhost())) {
            require(
                    other.getType().equals("quorum"),
                    "%s is not a quorum queue. A parked payment must outlive a node too.",
                    other.getName());
            if (!other.getName().equals(QUEUE)) {
                Lasting.queue(other).requireSurvivesManyLooks();
            }
        }
        keepsItsPaymentsAtTheNextStart(lab);
        if (queue.getArguments().get("x-delivery-limit") instanceof Number limit
                && limit.longValue() >= 0
                && limit.longValue() < DEFAULT_DELIVERY_LIMIT) {
            parksWhatItGivesUpOn(limit, lab);
            Lasting.queue(queue).requireSafeDeadLetters();
        }
        leavesTheOldQueueAlone(lab);
    }

    private void startTheProgram(String ifRefused, Sandbox lab) throws Exception {
        Life life = new Life(lab);
        Channel channel = life.channel();
        try {
            life.load(Answer.class, answer()).declare(channel);
        } catch (IOException e) {
            throw new AssertionError(ifRefused + Objects.requireNonNullElse(e.getCause(), e), e);
        }
        assertThat(channel.isOpen())
                .withFailMessage("declare returned, and its caller's channel is closed: %s", channel.getCloseReason())
                .isTrue();
    }

    private static void hasThreeCopies(QueueInfo queue) {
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

    private void keepsItsPaymentsAtTheNextStart(Sandbox lab) throws Exception {
        lab.queues().publish("", QUEUE, List.of("payment 1"));
        lab.journal().fault("a payment arrives, and the program starts again");

        startTheProgram("declare worked once, and failed at the program's next start: ", lab);

        assertThat(lab.queues().ready(QUEUE))
                .withFailMessage("A payment waited in the queue, and was gone after the program's next start.\n"
                        + "declare runs at every start, so it must not delete or empty the queue.")
                .isEqualTo(1);
    }

    /** The starter's classic queue is still there, with a payment in it. A queue's type cannot change. */
    private void leavesTheOldQueueAlone(Sandbox lab) throws Exception {
        lab.management().deleteQueue(lab.vhost(), QUEUE);
        Channel operator = lab.factory(lab.node().port()).newConnection().createChannel();
        operator.queueDeclare(
                QUEUE,
                /* durable= */ true,
                /* exclusive= */ false,
                /* autoDelete= */ false,
                Map.of("x-queue-type", "classic"));
        operator.confirmSelect();
        operator.basicPublish("", QUEUE, MessageProperties.PERSISTENT_BASIC, new byte[1]);
        operator.waitForConfirmsOrDie(30_000);
        lab.journal().forgetEvents();
        lab.journal().fault("the old classic queue holds a payment, and the program starts");
        Life life = new Life(lab);
        Channel channel = life.channel();
        boolean threw = catchThrowable(() -> life.load(Answer.class, answer()).declare(channel)) != null;
        require(
                operator.messageCount(QUEUE) == 1,
                "A payment waited in the old classic queue, and declare deleted it.\nLet the broker's error out, so that a person moves the payments.");
        require(threw, "%s exists as a classic queue, and declare hid that. Let the broker's error out.", QUEUE);
        Lasting.requireNothingRemoved(lab.journal().events());
    }

    private static void parksWhatItGivesUpOn(Number limit, Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        long tag = channel.basicGet(QUEUE, /* autoAck= */ false).getEnvelope().getDeliveryTag();
        channel.basicReject(tag, /* requeue= */ false);

        List<String> others = lab.management().getQueues(lab.vhost()).stream()
                .map(QueueInfo::getName)
                .filter(name -> !name.equals(QUEUE))
                .toList();
        assertThat(!others.isEmpty() && Wait.upTo(Duration.ofSeconds(10), () -> anyHasAMessage(others, lab)))
                .withFailMessage(
                        "The queue has a delivery limit of %s, and no queue takes the payments that it gives up on.%n"
                                + "Each lost connection counts toward that limit, so a failover could drop a payment.",
                        limit)
                .isTrue();
    }

    private static boolean anyHasAMessage(List<String> queues, Sandbox lab) throws Exception {
        for (String queue : queues) {
            if (lab.queues().ready(queue) > 0) {
                return true;
            }
        }
        return false;
    }
}
