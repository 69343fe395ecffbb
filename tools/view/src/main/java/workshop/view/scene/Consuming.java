package workshop.view.scene;

import com.rabbitmq.client.AMQP;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;
import workshop.lab.journal.Message;
import workshop.view.scene.Clients.Channel;
import workshop.view.scene.Clients.Connection;
import workshop.view.scene.Clients.Role;
import workshop.view.scene.Lives.Fingerprint;

/** Follows consumers, their deliveries, and what they do with them. */
final class Consuming {
    private final Topology topology;
    private final Broker broker;
    private final Picture picture;
    private final Counts counts;
    private final Lives lives;
    /** An entry goes when the journal forgets its delivery. */
    private final Map<Event, Copy> held = new WeakHashMap<>();

    Consuming(Topology topology, Broker broker, Picture picture, Counts counts, Lives lives) {
        this.topology = topology;
        this.broker = broker;
        this.picture = picture;
        this.counts = counts;
        this.lives = lives;
    }

    void subscribed(Event event, String vhost, Connection connection) {
        boolean replies = event.queue().equals(Topology.REPLY_TO);
        Queue queue = replies ? topology.existingQueue(vhost, event.queue()) : topology.queue(vhost, event.queue());
        Role consumer = connection.draw(connection.consumer);
        if (event.method() instanceof AMQP.Basic.Consume consume && consume.getNoAck()) {
            consumer.note = "autoAck";
        }
        if (queue != null) {
            queue.consumers++;
            connection.channel(event.channel()).consumed.add(queue);
            picture.connect(new Route("consume", queue.id(), consumer.id(), ""));
        }
    }

    void cancelled(Event event, String vhost, Connection connection, Draft step) {
        Queue queue = topology.queue(vhost, event.queue());
        if (queue != null && connection.channel(event.channel()).consumed.remove(queue)) {
            loseConsumer(queue, step);
        }
    }

    void channelEnded(Channel channel, Draft step) {
        List.copyOf(channel.consumed).forEach(queue -> loseConsumer(queue, step));
        channel.consumed.clear();
    }

    void delivered(Event event, Message message, String vhost, Connection connection, Draft step) {
        Queue queue = topology.existingQueue(vhost, event.queue());
        Role consumer = connection.draw(connection.consumer);
        Copy waiting = queue.take(Fingerprint.of(message));
        Copy copy = waiting == null ? Copy.of(lives.seen(message), message, step.nanos) : waiting;
        held.put(event, copy);
        copy.life().held++;
        queue.unacked++;
        consumer.add(1);
        connection.channel(event.channel()).lastDeliveredFrom = queue;
        counts.add("redelivered", event.isRedelivery() && !event.isSwallowed() ? 1 : 0);
        broker.moved(queue, step);
        picture.connect(new Route("consume", queue.id(), consumer.id(), ""));
        step.life = copy.life();
        step.message = message;
        step.arrow(queue.id(), consumer.id(), event.isRedelivery() ? "redelivered" : "delivered", event.isSwallowed());
    }

    /** An ack, a reject, or the requeue when a channel ends. */
    void settled(Event event, String vhost, Connection connection, Draft step) {
        Event delivery = event.answers();
        Queue queue = delivery == null
                ? connection.channel(event.channel()).lastDeliveredFrom
                : topology.queue(vhost, event.queue());
        Copy copy = event.isSwallowed() ? held.get(delivery) : held.remove(delivery);
        boolean backToQueue = event.kind() == Kind.REQUEUE || event.isRequeue();
        step.life = copy == null ? null : copy.life();
        if (queue != null) {
            step.arrow(connection.consumer.id(), queue.id(), word(event), event.isSwallowed());
        }
        if (event.isSwallowed()) {
            return;
        }
        connection.consumer.add(-event.count());
        if (queue != null) {
            queue.unacked = Math.max(0, queue.unacked - event.count());
            queue.others += copy == null && backToQueue ? event.count() : 0;
            broker.moved(queue, step);
        }
        boolean neverArrived = delivery != null && delivery.isSwallowed();
        counts.add("acked", event.kind() == Kind.ACK && !neverArrived ? event.count() : 0);
        if (copy == null) {
            return;
        }
        copy.life().held--;
        if (event.kind() == Kind.ACK) {
            if (neverArrived) {
                broker.drop(copy, "it never reached the consumer, and autoAck is on", step);
            }
        } else if (queue == null) {
            broker.drop(copy, "its queue is deleted", step);
        } else if (backToQueue) {
            broker.requeue(queue, event.isUncountedRequeue() ? copy : copy.returned(), step);
        } else {
            broker.rejected(queue, copy, step);
        }
    }

    private void loseConsumer(Queue queue, Draft step) {
        if (--queue.consumers == 0 && queue.autoDelete && queue.equals(topology.queue(queue.id()))) {
            step.outcome(() -> queue.name + " is auto-delete, and goes with its last consumer.");
            broker.dropAll(queue, "its queue is deleted", step);
            topology.remove(queue.id());
        }
    }

    private static String word(Event event) {
        return switch (event.kind()) {
            case ACK -> event.isInferred() ? "auto-acked" : "acked";
            case REJECT -> event.isRequeue() ? "requeued" : "rejected";
            default -> "taken back";
        };
    }
}
