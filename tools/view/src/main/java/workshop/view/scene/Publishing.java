package workshop.view.scene;

import com.rabbitmq.client.AMQP;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;
import workshop.lab.journal.Message;
import workshop.view.scene.Clients.Channel;
import workshop.view.scene.Clients.Connection;
import workshop.view.scene.Clients.Role;
import workshop.view.scene.Lives.Life;

/** Follows publishes, and RabbitMQ's answers to them. */
final class Publishing {
    private final Topology topology;
    private final Broker broker;
    private final Picture picture;
    private final Counts counts;
    private final Lives lives;
    /** An entry goes when the journal forgets its publish. */
    private final Map<Event, Life> awaitingAnswer = new WeakHashMap<>();

    Publishing(Topology topology, Broker broker, Picture picture, Counts counts, Lives lives) {
        this.topology = topology;
        this.broker = broker;
        this.picture = picture;
        this.counts = counts;
        this.lives = lives;
    }

    void published(Event event, Message message, String vhost, Connection connection, Draft step) {
        Channel channel = connection.channel(event.channel());
        Role producer = connection.draw(connection.producer);
        Life life = lives.published(message, channel);
        counts.add("sent", life.wouldBeResentOn(channel) ? 0 : 1);
        counts.add("gone", life.lostOnTheWay ? -1 : 0);
        life.lostOnTheWay = false;
        life.refused = false;
        life.awaitsConfirmOn = channel.confirms ? channel : null;
        producer.note = channel.confirms ? "" : "no confirms";
        producer.add(channel.confirms ? 1 : 0);
        if (channel.confirms) {
            channel.unconfirmed++;
            awaitingAnswer.put(event, life);
        }
        step.life = life;
        step.message = message;
        String exchangeId = topology.exchangeId(vhost, message.exchange());
        picture.connect(new Route("publish", producer.id(), exchangeId, ""));
        step.arrow(producer.id(), exchangeId, "published", event.isSwallowed());
        send(event, topology.exchange(exchangeId), Copy.of(life, message, step.nanos), channel, step);
    }

    private void send(Event event, @Nullable Exchange exchange, Copy copy, Channel channel, Draft step) {
        if (event.isSwallowed() || exchange == null) {
            lose(copy, event.isSwallowed() ? "it never reached RabbitMQ" : "there is no such exchange", step);
            return;
        }
        Broker.Routed routed = broker.route(exchange, copy, step);
        boolean mandatory = event.method() instanceof AMQP.Basic.Publish publish && publish.getMandatory();
        if (routed.queues().isEmpty() && !mandatory && !exchange.type.startsWith("x-")) {
            lose(copy, "no queue takes it from " + exchange.title() + ", and it is not mandatory", step);
        } else if (!routed.refusing().isEmpty() && !channel.confirms) {
            lose(copy, "without confirms, the producer is not told", step);
        }
    }

    /** A confirm or a nack. */
    void answered(Event event, String vhost, Connection connection, Draft step) {
        boolean confirm = event.kind() == Kind.CONFIRM;
        Life life = awaitingAnswer.remove(event.answers());
        reply(event, vhost, connection, confirm ? "confirmed" : "nacked", step);
        step.life = life;
        if (event.isSwallowed()) {
            return;
        }
        counts.add("confirmed", confirm ? event.count() : 0);
        connection.channel(event.channel()).unconfirmed -= event.count();
        connection.producer.add(-event.count());
        if (life != null) {
            life.awaitsConfirmOn = null;
            life.refused |= !confirm;
            life.lostOnTheWay &= !confirm; // its producer sees no reason to resend it
        }
    }

    void returned(Event event, Message message, String vhost, Connection connection, Draft step) {
        Life life = lives.seen(message);
        life.refused = true;
        step.life = life;
        reply(event, vhost, connection, "returned", step);
    }

    private void reply(Event event, String vhost, Connection connection, String word, Draft step) {
        Message message = event.message();
        if (message != null) {
            String exchange = topology.exchangeId(vhost, message.exchange());
            step.arrow(exchange, connection.producer.id(), word, event.isSwallowed());
        }
    }

    private void lose(Copy copy, String why, Draft step) {
        copy.life().lostOnTheWay = true;
        broker.drop(copy, why, step);
    }
}
