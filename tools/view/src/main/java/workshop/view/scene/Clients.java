package workshop.view.scene;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import workshop.lab.journal.Client;
import workshop.lab.journal.Event;

/**
 * The producers and consumers. A connection is drawn as either or both once it acts so. When it ends, its boxes stay for
 * the next connection of that name, since most producers are gone before their messages have crossed the page.
 */
final class Clients {
    private static final int ENDED_KEPT = 8;

    /** What is known of one channel. */
    static final class Channel {
        final List<Queue> consumed = new ArrayList<>();
        /** A transaction's publishes. RabbitMQ routes them at the commit. */
        final List<Event> uncommitted = new ArrayList<>();

        boolean transactional;
        boolean confirms;
        long unconfirmed;

        @Nullable
        Queue lastDeliveredFrom;
    }

    /** A connection's box as a producer, which counts what is unconfirmed, or as a consumer, which counts what it holds. */
    static final class Role implements Box.Source {
        private final String kind;
        private final Connection connection;
        private final String id;
        String note = "";
        long count;

        private Role(String kind, Connection connection) {
            this.kind = kind;
            this.connection = connection;
            id = Box.id(kind, connection.client.vhost(), connection.name);
        }

        void add(long amount) {
            count += amount;
            connection.changed(this);
        }

        @Override
        public String id() {
            return id;
        }

        @Override
        public Box box() {
            Map<String, Long> numbers =
                    Map.of(kind.equals("producer") ? "unconfirmed" : "held", count, "connection", (long)
                            connection.client.number());
            return new Box(kind, connection.client.vhost(), connection.name, note, connection.trouble, numbers);
        }
    }

    final class Connection {
        final Map<Integer, Channel> channels = new HashMap<>();
        final Role producer;
        final Role consumer;
        private final Client client;
        final String name;
        private final List<Role> drawn = new ArrayList<>();
        private String trouble = "";

        private Connection(Client client, String name) {
            this.client = client;
            this.name = name;
            producer = new Role("producer", this);
            consumer = new Role("consumer", this);
        }

        Channel channel(int number) {
            return channels.computeIfAbsent(number, any -> new Channel());
        }

        Role draw(Role role) {
            if (!drawn.contains(role)) {
                drawn.add(role);
                picture.changed(role);
            }
            return role;
        }

        /** Not once its box has passed to the next connection of that name. */
        void changed(Role role) {
            if (drawn.contains(role) && equals(byProducerId.get(producer.id()))) {
                picture.changed(role);
            }
        }

        void setTrouble(String words) {
            trouble = words;
            drawn.forEach(this::changed);
        }
    }

    private final Picture picture;
    private final Map<Integer, Connection> byNumber = new HashMap<>();
    private final Map<String, Connection> byProducerId = new HashMap<>();
    private final Deque<Connection> ended = new ArrayDeque<>();

    Clients(Picture picture) {
        this.picture = picture;
    }

    Connection of(Client client) {
        Connection known = byNumber.get(client.number());
        return known == null ? open(client) : known;
    }

    void end(Connection connection) {
        connection.setTrouble("disconnected");
        ended.add(connection);
        if (ended.size() > ENDED_KEPT) {
            Connection oldest = ended.remove();
            byNumber.remove(oldest.client.number());
            if (byProducerId.remove(oldest.producer.id(), oldest)) {
                oldest.drawn.forEach(role -> picture.remove(role.id()));
            }
        }
    }

    private Connection open(Client client) {
        String name = client.name().equals("connection " + client.number()) ? "unnamed" : client.name();
        for (int instance = 1; ; instance++) {
            Connection fresh = new Connection(client, instance == 1 ? name : name + " (" + instance + ")");
            Connection before = byProducerId.get(fresh.producer.id());
            if (before == null || ended.contains(before)) {
                byNumber.put(client.number(), fresh);
                byProducerId.put(fresh.producer.id(), fresh);
                if (before != null) {
                    before.drawn.forEach(
                            role -> fresh.draw(role.kind.equals("producer") ? fresh.producer : fresh.consumer));
                }
                return fresh;
            }
        }
    }
}
