package workshop.idempotency;

import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.time.Instant;
import java.util.Date;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.journal.Event;

/** Hands an answer one delivery at a time, and reads in the journal what the answer did with it. */
final class PaymentQueue {
    private static final String QUEUE = Topology.FOR_SQL;
    private static final String FANOUT = "amq.fanout";

    enum Fate {
        OPEN,
        ACKED,
        PARKED
    }

    /** A delivery, the life that holds it, and its event in the journal. */
    record InHand(Life life, Channel channel, Delivery delivery, Event event) {
        /** Its id, or else its body. */
        String name() {
            return event.message().name();
        }
    }

    private final Sandbox lab;
    private final Map<Life, Channel> channels = new ConcurrentHashMap<>();
    private final Set<String> sentIds = new HashSet<>();
    private int sent;

    PaymentQueue(Sandbox lab) throws Exception {
        this.lab = lab;
        lab.queues()
                .channel()
                .queueDeclare(
                        QUEUE,
                        /* durable= */ true,
                        /* exclusive= */ false,
                        /* autoDelete= */ false,
                        Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", Topology.parked(QUEUE)));
        lab.queues().channel().queueBind(QUEUE, FANOUT, "");
    }

    /**
     * Each copy has a time of its own, as a resend does. A repeat goes straight to the queue, as a replay does. All
     * share a correlation id, as the payments of one checkout do.
     */
    void send(String id, byte[] body) throws Exception {
        var properties = new AMQP.BasicProperties.Builder()
                .messageId(id)
                .correlationId("checkout-1")
                .timestamp(Date.from(Instant.ofEpochSecond(++sent)))
                .build();
        boolean isFirst = sentIds.add(id);
        lab.queues().channel().basicPublish(isFirst ? FANOUT : "", isFirst ? "top-up" : QUEUE, properties, body);
    }

    InHand deliver(Life to, String id, byte[] body) throws Exception {
        send(id, body);
        return take(to);
    }

    InHand deliver(Life to, Payment payment) throws Exception {
        return deliver(to, payment.id(), payment.body("a note"));
    }

    /** Waits for the next message. Each life has a channel with another number. */
    InHand take(Life life) throws IOException, TimeoutException, InterruptedException {
        if (!channels.containsKey(life)) {
            channels.put(life, life.factory().newConnection("the program").createChannel(channels.size() + 1));
        }
        Channel channel = channels.get(life);
        GetResponse next;
        while ((next = channel.basicGet(QUEUE, /* autoAck= */ false)) == null) {
            Thread.sleep(1);
        }
        List<Event> deliveries = lab.journal().events(DELIVER);
        Delivery delivery = new Delivery(next.getEnvelope(), next.getProps(), next.getBody());
        return new InHand(life, channel, delivery, deliveries.get(deliveries.size() - 1));
    }

    /** Whether a message that was sent is neither acknowledged nor rejected yet. */
    boolean hasUnsettled() {
        return lab.journal().count(ACK) + lab.journal().count(REJECT) < sent;
    }

    /** Fails if the answer has broken the channel, or has requeued the message. Neither is ever right here. */
    Fate fateOf(InHand hand) {
        try {
            hand.channel().messageCount(QUEUE); // RabbitMQ answers this after all that came before it
        } catch (IOException | ShutdownSignalException e) {
            throw new AssertionError(
                    "The channel was closed after \"%s\".%nAcknowledge or reject each delivery once, by its own tag."
                            .formatted(hand.name()),
                    e);
        }
        List<Event> answers = lab.journal().events(event -> hand.event().equals(event.answers()));
        if (answers.isEmpty()) {
            return Fate.OPEN;
        }
        require(
                !answers.get(0).isRequeue(),
                "\"%s\" was handed back to the queue, so it comes again at once, until its delivery limit is used up.%n"
                        + "Reject a bad message without requeue. If the store fails, let the exception out.",
                hand.name());
        return answers.get(0).kind() == ACK ? Fate.ACKED : Fate.PARKED;
    }

    /** Settles a delivery that the answer was free to leave open. */
    void discard(InHand hand) throws IOException {
        if (fateOf(hand) == Fate.OPEN) {
            hand.channel().basicReject(hand.delivery().getEnvelope().getDeliveryTag(), /* requeue= */ false);
        }
    }
}
