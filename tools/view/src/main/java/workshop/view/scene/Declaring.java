package workshop.view.scene;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Method;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import workshop.lab.journal.Client;
import workshop.lab.journal.Event;

/** Follows what clients declare, bind and delete. */
final class Declaring {
    private final Topology topology;
    private final Broker broker;

    Declaring(Topology topology, Broker broker) {
        this.topology = topology;
        this.broker = broker;
    }

    /** The binding that an event adds or removes, or the id of what it declares or deletes, or null. */
    static @Nullable Object subject(Event event, String vhost) {
        Method method = event.method();
        String queue = Box.id("queue", vhost, oneLine(event.queue()));
        if (method instanceof AMQP.Queue.Declare declare) {
            return declare.getPassive() ? null : queue;
        } else if (method instanceof AMQP.Queue.Delete) {
            return queue;
        } else if (method instanceof AMQP.Exchange.Declare declare) {
            return declare.getPassive() ? null : exchange(vhost, declare.getExchange());
        } else if (method instanceof AMQP.Exchange.Delete delete) {
            return exchange(vhost, delete.getExchange());
        } else if (method instanceof AMQP.Queue.Bind bind) {
            return binding(vhost, bind.getExchange(), queue, bind.getRoutingKey(), bind.getArguments());
        } else if (method instanceof AMQP.Queue.Unbind bind) {
            return binding(vhost, bind.getExchange(), queue, bind.getRoutingKey(), bind.getArguments());
        } else if (method instanceof AMQP.Exchange.Bind bind) {
            String to = exchange(vhost, bind.getDestination());
            return binding(vhost, bind.getSource(), to, bind.getRoutingKey(), bind.getArguments());
        } else if (method instanceof AMQP.Exchange.Unbind bind) {
            String to = exchange(vhost, bind.getDestination());
            return binding(vhost, bind.getSource(), to, bind.getRoutingKey(), bind.getArguments());
        }
        return null;
    }

    /** False if it changes nothing, as when a program declares what is there already. */
    boolean follow(Event event, Client client, Draft step) {
        Object subject = subject(event, client.vhost());
        Queue queue = topology.queue(client.vhost(), event.queue());
        if (event.method() instanceof AMQP.Queue.Purge && queue != null) {
            broker.dropAll(queue, "its queue is purged", step);
            return true;
        } else if (subject instanceof Binding binding) {
            return rebind(event, client.vhost(), binding);
        } else if (!(subject instanceof String id)) {
            return false;
        } else if (event.method() instanceof AMQP.Queue.Declare declare) {
            Queue fresh = new Queue(client.vhost(), oneLine(event.queue()), Settings.of(declare.getArguments(), null));
            fresh.autoDelete = declare.getAutoDelete();
            fresh.owner = declare.getExclusive() ? client.number() : 0;
            fresh.lastMove = step.nanos;
            return topology.add(fresh);
        } else if (event.method() instanceof AMQP.Exchange.Declare declare) {
            Settings settings = Settings.of(declare.getArguments(), null);
            return topology.add(
                    new Exchange(client.vhost(), oneLine(declare.getExchange()), declare.getType(), settings));
        } else {
            delete(id, step);
            return true;
        }
    }

    void connectionEnded(Client client, Draft step) {
        for (Queue queue : List.copyOf(topology.queues())) {
            if (queue.owner == client.number()) {
                step.outcome(() -> queue.name + " is exclusive, and goes with its connection.");
                delete(queue.id(), step);
            }
        }
    }

    private void delete(String id, Draft step) {
        Queue queue = topology.queue(id);
        if (queue != null) {
            broker.dropAll(queue, "its queue is deleted", step);
        }
        topology.remove(id);
    }

    private boolean rebind(Event event, String vhost, Binding binding) {
        if (event.method() instanceof AMQP.Queue.Bind bind) {
            topology.exchange(vhost, bind.getExchange()); // draws it, if it is built in
        } else if (event.method() instanceof AMQP.Exchange.Bind bind) {
            topology.exchange(vhost, bind.getSource());
            topology.exchange(vhost, bind.getDestination());
        } else {
            topology.unbind(binding);
            return true;
        }
        return topology.bind(binding);
    }

    private static String exchange(String vhost, String name) {
        return Box.id("exchange", vhost, oneLine(name));
    }

    /** RabbitMQ takes the line breaks out of a name that is declared, bound or deleted. */
    private static String oneLine(String name) {
        return name.replace("\r", "").replace("\n", "");
    }

    private static Binding binding(String vhost, String from, String to, String key, Map<String, Object> arguments) {
        return Binding.of(exchange(vhost, from), to, key, arguments);
    }
}
