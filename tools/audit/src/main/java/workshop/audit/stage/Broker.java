package workshop.audit.stage;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.impl.ForgivingExceptionHandler;
import com.rabbitmq.http.client.HttpServerException;
import com.rabbitmq.http.client.domain.PolicyInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import workshop.audit.stage.Topology.Binding;
import workshop.lab.Lab;
import workshop.lab.journal.Message;
import workshop.lab.server.LabException;
import workshop.lab.server.Node;
import workshop.lab.server.Plan;
import workshop.lab.server.Ports;

/** This JVM's private broker, and the audit's own access to it, which passes no link. */
public final class Broker {
    private static final String VHOST = "/";
    private static final int ANSWER_SECONDS = 30;
    private static @Nullable Broker shared;

    private interface Job<T> {
        T on(Channel channel) throws IOException, InterruptedException, TimeoutException;
    }

    private final Node node = Lab.backend().rabbit(Plan.withDefaults()).get(0);
    private @Nullable Connection connection;
    private int launchesSeen = 1;

    private Broker() {}

    public static synchronized Broker start() {
        if (shared == null) {
            shared = new Broker();
        }
        shared.node.start();
        return shared;
    }

    public Node node() {
        return node;
    }

    /** Forgets all that the last run has left. */
    synchronized void reset() {
        Node.healAll(List.of(node));
        disconnect();
        deleteVhost(/* attempts= */ 5);
        node.management().createVhost(VHOST);
        if (node.launches() > launchesSeen) {
            launchesSeen = node.launches();
            node.reviveDeadLettering();
        }
    }

    /** Deleting a queue can crash RabbitMQ's dead-letter workers, and the next such queue cannot be deleted without them. */
    private void deleteVhost(int attempts) {
        try {
            node.management().deleteVhost(VHOST);
        } catch (HttpServerException e) {
            if (attempts == 1) {
                throw e;
            }
            node.reviveDeadLettering();
            launchesSeen = 0; // they may crash once more
            deleteVhost(attempts - 1);
        }
    }

    synchronized void disconnect() {
        if (connection != null) {
            connection.abort(1_000);
        }
    }

    public void declare(Topology topology) {
        for (AMQP.Exchange.Declare exchange : topology.exchanges.values()) {
            call(channel -> channel.rpc(new AMQP.Exchange.Declare.Builder()
                    .exchange(exchange.getExchange())
                    .type(exchange.getType())
                    .durable(exchange.getDurable())
                    .autoDelete(exchange.getAutoDelete())
                    .internal(exchange.getInternal())
                    .arguments(exchange.getArguments())
                    .build()));
        }
        topology.queues().forEach(this::declare);
        topology.bindings.forEach(this::bind);
    }

    public void declare(Queue queue) {
        call(channel -> channel.queueDeclare(
                queue.name(), queue.durable(), /* exclusive= */ false, queue.autoDelete(), queue.arguments()));
    }

    public void delete(Queue queue) {
        call(channel -> channel.queueDelete(queue.name()));
    }

    public void bind(Binding it) {
        call(channel -> it.toQueue()
                ? channel.queueBind(it.destination(), it.exchange(), it.key(), it.arguments())
                : channel.exchangeBind(it.destination(), it.exchange(), it.key(), it.arguments()));
    }

    public void unbind(Binding it) {
        call(channel -> it.toQueue()
                ? channel.queueUnbind(it.destination(), it.exchange(), it.key(), it.arguments())
                : channel.exchangeUnbind(it.destination(), it.exchange(), it.key(), it.arguments()));
    }

    /** Has the queues refuse messages past that number. A lower limit of a queue's own still counts. */
    public void limit(List<Queue> queues, int length) {
        List<String> names = queues.stream()
                .map(queue -> queue.name().replaceAll("\\p{Punct}", "\\\\$0"))
                .toList();
        Map<String, Object> definition = Map.of("max-length", length, "overflow", "reject-publish");
        String pattern = "^(" + String.join("|", names) + ")$";
        node.management().declarePolicy(VHOST, "audit", new PolicyInfo(pattern, 1_000, "queues", definition));
    }

    /** Says whether a queue took it. */
    public boolean publish(String exchange, String key, AMQP.BasicProperties properties, byte[] body) {
        return call(channel -> {
            AtomicBoolean refused = new AtomicBoolean();
            channel.addReturnListener(returned -> refused.set(true));
            channel.addConfirmListener((tag, multiple) -> {}, (tag, multiple) -> refused.set(true));
            channel.confirmSelect();
            channel.basicPublish(exchange, key, /* mandatory= */ true, properties, body);
            try {
                return channel.waitForConfirms(SECONDS.toMillis(ANSWER_SECONDS)) && !refused.get();
            } catch (ShutdownSignalException exchangeIsGone) {
                return false;
            }
        });
    }

    /** The messages that wait in a queue. They stay there. A queue that is gone or exclusive shows none. */
    public List<Message> waitingIn(Queue queue) {
        return call(channel -> {
            int count;
            try {
                count = channel.queueDeclarePassive(queue.name()).getMessageCount();
            } catch (IOException goneOrExclusive) {
                return List.of();
            }
            List<Message> messages = new ArrayList<>();
            if (count > 0 && !queue.isStream() && !queue.autoDelete()) {
                BlockingQueue<Delivery> deliveries = new LinkedBlockingQueue<>();
                channel.basicQos(65_535);
                channel.basicConsume(queue.name(), (tag, delivery) -> deliveries.add(delivery), tag -> {});
                for (Delivery next; messages.size() < count && (next = deliveries.poll(3, SECONDS)) != null; ) {
                    messages.add(messageOf(next));
                }
            }
            return messages;
        });
    }

    private static Message messageOf(Delivery delivery) {
        byte[] body = delivery.getBody();
        return new Message(
                delivery.getEnvelope().getExchange(),
                delivery.getEnvelope().getRoutingKey(),
                delivery.getProperties(),
                Arrays.copyOf(body, Math.min(body.length, Message.BODY_BYTES_KEPT)),
                body.length,
                Message.checksumOf(body));
    }

    private <T> T call(Job<T> job) {
        try {
            Channel channel = connection().createChannel();
            try {
                return job.on(channel);
            } finally {
                channel.abort();
            }
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            throw new LabException(
                    "The audit's own request to RabbitMQ failed: " + (e.getCause() == null ? e : e.getCause()), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new LabException("The audit was interrupted.", e);
        }
    }

    private synchronized Connection connection() throws IOException, TimeoutException {
        if (connection == null || !connection.isOpen()) {
            ConnectionFactory factory = new ConnectionFactory();
            factory.useBlockingIo();
            factory.setHost(Ports.HOST);
            factory.setPort(node.port());
            factory.setAutomaticRecoveryEnabled(false);
            factory.setExceptionHandler(new ForgivingExceptionHandler() {
                @Override
                public void handleUnexpectedConnectionDriverException(Connection lost, Throwable cause) {
                    // The broker ends at a restart and at Ctrl-C. A request that this breaks throws by itself.
                }
            });
            factory.setChannelRpcTimeout((int) SECONDS.toMillis(ANSWER_SECONDS));
            factory.setThreadFactory(job -> {
                Thread thread = new Thread(job, "audit");
                thread.setDaemon(true);
                return thread;
            });
            connection = factory.newConnection("audit");
        }
        return connection;
    }
}
