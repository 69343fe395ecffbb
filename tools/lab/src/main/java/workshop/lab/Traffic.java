package workshop.lab;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MetricsCollector;
import com.rabbitmq.client.NoOpMetricsCollector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/** What a sandbox's connections did, counted as it happens: the management API would tell the same a moment later. */
public final class Traffic {
    private final Map<Channel, NavigableSet<Long>> unacked = new HashMap<>();
    private final List<Connection> connections = new ArrayList<>();
    private int channels;
    private int delivered;
    private int acked;
    private int rejected;

    /** Connections opened so far. */
    public synchronized int connections() {
        return connections.size();
    }

    public synchronized long openConnections() {
        return connections.stream().filter(Connection::isOpen).count();
    }

    /** Channels opened so far. */
    public synchronized int channels() {
        return channels;
    }

    /** Deliveries received, counting a redelivery again. */
    public synchronized int delivered() {
        return delivered;
    }

    /** Deliveries acknowledged, manually or automatically. */
    public synchronized int acked() {
        return acked;
    }

    /** Deliveries rejected or nacked. */
    public synchronized int rejected() {
        return rejected;
    }

    /** Deliveries on an open channel that are neither acknowledged nor rejected yet. */
    public synchronized int unacked() {
        return unacked.entrySet().stream()
                .filter(entry -> entry.getKey().isOpen())
                .mapToInt(entry -> entry.getValue().size())
                .sum();
    }

    private synchronized void received(Channel channel, long tag, boolean manualAck) {
        delivered++;
        if (manualAck) {
            tags(channel).add(tag);
        } else {
            acked++;
        }
    }

    private synchronized void settled(Channel channel, long tag, boolean multiple, boolean ack) {
        Set<Long> covered = tags(channel).subSet(multiple ? 0 : tag, true, tag, true);
        acked += ack ? covered.size() : 0;
        rejected += ack ? 0 : covered.size();
        covered.clear();
    }

    private NavigableSet<Long> tags(Channel channel) {
        return unacked.computeIfAbsent(channel, key -> new TreeSet<>());
    }

    MetricsCollector collector(Consumer<Connection> onConnection) {
        return new NoOpMetricsCollector() {
            private final Map<String, Boolean> automatic = new HashMap<>();

            @Override
            public void newConnection(Connection connection) {
                synchronized (Traffic.this) {
                    connections.add(connection);
                }
                onConnection.accept(connection);
            }

            @Override
            public void newChannel(Channel channel) {
                synchronized (Traffic.this) {
                    channels++;
                }
            }

            @Override
            public synchronized void basicConsume(Channel channel, String consumerTag, boolean autoAck) {
                automatic.put(consumerTag, autoAck);
            }

            @Override
            public synchronized void consumedMessage(Channel channel, long tag, String consumerTag) {
                received(channel, tag, !automatic.getOrDefault(consumerTag, false));
            }

            @Override
            public void consumedMessage(Channel channel, long tag, boolean autoAck) {
                received(channel, tag, !autoAck);
            }

            @Override
            public void basicAck(Channel channel, long tag, boolean multiple) {
                settled(channel, tag, multiple, /* ack= */ true);
            }

            @Override
            public void basicNack(Channel channel, long tag, boolean requeue) {
                // The client does not say whether a nack was multiple, so only its own tag is counted.
                settled(channel, tag, /* multiple= */ false, /* ack= */ false);
            }

            @Override
            public void basicReject(Channel channel, long tag, boolean requeue) {
                settled(channel, tag, /* multiple= */ false, /* ack= */ false);
            }
        };
    }
}
