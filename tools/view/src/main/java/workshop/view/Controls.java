package workshop.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import workshop.lab.Fault;
import workshop.lab.Network;
import workshop.lab.journal.Client;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;
import workshop.lab.journal.Kind;
import workshop.lab.server.LabException;
import workshop.lab.server.Node;

/** What the page's buttons do. */
final class Controls {
    private static final int LIMIT_MILLIS = 5_000;
    private static final int LONGEST_KEY = 255;

    private final List<Node> nodes;
    private final Network network;
    private final Journal journal;
    private final AtomicInteger kills = new AtomicInteger();

    Controls(List<Node> nodes, Network network, Journal journal) {
        this.nodes = nodes;
        this.network = network;
        this.journal = journal;
    }

    /** Throws {@link IllegalArgumentException}, with words for the user, if it cannot be done. */
    void perform(Map<String, String> request) throws InterruptedException {
        String action = field(request, "action");
        switch (action) {
            case "kill" -> {
                kills.incrementAndGet();
                Fault.kill(node(request)).cause();
            }
            case "start" -> start(node(request));
            case "restart" -> {
                Fault.restart(node(request)).cause();
                start(node(request));
            }
            case "freeze" -> Fault.freeze(runningNode(request)).cause();
            case "thaw" -> Fault.freeze(node(request)).repair();
            case "raise alarm" -> inTurn(Fault.alarm(runningNode(request))::cause);
            case "clear alarm" -> inTurn(Fault.alarm(runningNode(request))::repair);
            case "cut" -> cut(Integer.parseInt(field(request, "connection")));
            case "swallow confirm" -> swallowNext(Kind.CONFIRM, "confirm");
            case "swallow ack" -> swallowNext(Kind.ACK, "ack");
            case "publish", "bind", "unbind" -> asAClient(action, request);
            default -> throw new IllegalArgumentException("There is no action '" + action + "'.");
        }
    }

    /** It is no error if the user kills it again while it starts. */
    private void start(Node node) {
        int killsBefore = kills.get();
        try {
            node.start();
        } catch (LabException e) {
            if (kills.get() == killsBefore) {
                throw e;
            }
        }
    }

    /** To raise an alarm takes a second or more. A quick "clear" must not overtake it, and leave it on. */
    private synchronized void inTurn(Runnable change) {
        change.run();
    }

    private void cut(int connection) {
        network.each(link -> link.cut(connection));
    }

    /** TCP never loses bytes from the middle, so the connection is lost with it. */
    private void swallowNext(Kind kind, String word) {
        AtomicInteger connection = new AtomicInteger();
        network.before(
                (Event event) -> {
                    Client client = event.client();
                    connection.set(client == null ? 0 : client.number());
                    return kind.test(event) && !event.isInferred();
                },
                () -> cut(connection.get()));
        journal.fault("the next " + word + " will be lost, with its connection");
    }

    /** Through a link, so that it shows on the page as any client's work does. */
    private void asAClient(String action, Map<String, String> request) throws InterruptedException {
        String exchange = field(request, "exchange");
        String key = field(request, "key");
        if (key.getBytes(UTF_8).length > LONGEST_KEY) {
            throw new IllegalArgumentException("A key has at most " + LONGEST_KEY + " bytes.");
        }
        ConnectionFactory factory = new ConnectionFactory();
        factory.setVirtualHost(field(request, "vhost"));
        factory.setAutomaticRecoveryEnabled(false);
        factory.setHandshakeTimeout(LIMIT_MILLIS);
        factory.setChannelRpcTimeout(LIMIT_MILLIS);
        Connection connection = null;
        try {
            connection = factory.newConnection(network.addresses(), "this page");
            Channel channel = connection.createChannel();
            switch (action) {
                case "bind" -> channel.queueBind(field(request, "queue"), exchange, key);
                case "unbind" -> channel.queueUnbind(field(request, "queue"), exchange, key);
                default -> publish(channel, exchange, key, field(request, "body"));
            }
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            throw new IllegalArgumentException(reason(e), e);
        } finally {
            if (connection != null) {
                connection.abort(1_000);
            }
        }
    }

    /** A return or a nack is no error here: the page shows it. */
    private static void publish(Channel channel, String exchange, String key, String body)
            throws IOException, InterruptedException, TimeoutException {
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .messageId(UUID.randomUUID().toString())
                .contentType("text/plain")
                .deliveryMode(2)
                .build();
        channel.confirmSelect();
        channel.basicPublish(exchange, key, /* mandatory= */ true, properties, body.getBytes(UTF_8));
        channel.waitForConfirms(LIMIT_MILLIS);
    }

    private static String reason(Exception e) {
        Throwable cause = e instanceof ShutdownSignalException ? e : e.getCause();
        if (cause instanceof ShutdownSignalException signal && signal.getReason() instanceof AMQP.Channel.Close close) {
            return "RabbitMQ refused: " + close.getReplyText();
        }
        return "RabbitMQ did not answer. Is it down, frozen or under an alarm, or was the connection cut?";
    }

    private Node runningNode(Map<String, String> request) {
        Node node = node(request);
        if (!node.isRunning()) {
            throw new IllegalArgumentException(node + " is down. Start it first.");
        }
        return node;
    }

    private Node node(Map<String, String> request) {
        String name = field(request, "node");
        return nodes.stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no node '" + name + "'."));
    }

    private static String field(Map<String, String> request, String name) {
        String value = request.get(name);
        if (value == null) {
            throw new IllegalArgumentException("The request has no '" + name + "'.");
        }
        return value;
    }
}
