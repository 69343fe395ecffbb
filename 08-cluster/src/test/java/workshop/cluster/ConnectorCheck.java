package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.CONNECT;
import static workshop.lab.journal.Kind.CONSUME;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.Recoverable;
import com.rabbitmq.client.RecoveryDelayHandler;
import com.rabbitmq.client.RecoveryListener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.cluster.exercise.Connector;
import workshop.lab.Call;
import workshop.lab.ExerciseCheck;
import workshop.lab.Link;
import workshop.lab.Network;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@ExerciseCheck(nodes = 3)
class ConnectorCheck {
    private static final Duration TIME_LIMIT = Duration.ofSeconds(15);
    /** One attempt tries every address that the client knows, so this many failures show that one is missing. */
    private static final int MOST_ATTEMPTS = 30;
    /** Loopback too, but no link listens there. */
    private static final String OTHER_HOST = "[::1]";

    interface Answer {
        Connection connect(ConnectionFactory factory, List<Address> nodes) throws Exception;
    }

    private final AtomicInteger attempts = new AtomicInteger();

    Answer answer() {
        return Connector::connect;
    }

    @Test
    @Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // each step has its own limit
    void connectsAndRecoversThroughWhicheverNodeIsLeft(Sandbox lab) throws Exception {
        Orders.declare(lab.queues().channel());
        connectWithOnly(1, lab).abort();
        for (int first = 0; first < 3; first++) {
            Connection connection = connectWithOnly(first, lab);
            connection.createChannel().basicConsume(Orders.QUEUE, /* autoAck= */ false, (tag, order) -> {}, tag -> {});
            for (int step = 1; step <= 3; step++) {
                recoversOn((first + step) % 3, connection, lab);
            }
            connection.abort();
            assertThat(Wait.upTo(Duration.ofSeconds(2), () -> lab.journal().openConnections() == 0))
                    .withFailMessage(
                            "connect opened more connections than the one that it returned, and left them open.")
                    .isTrue();
        }
        connectsToTheLastOfSix(lab);
        throwsWhenNoNodeIsUp(lab);
    }

    private Connection connectWithOnly(int node, Sandbox lab) {
        Link left = lab.network().leaveOnly(lab.nodes().get(node));
        int connectionsBefore = left.connections();
        Call<Connection> call = connect("Only node " + (node + 1) + " of 3 could be reached", lab);
        assertThat(call.hasReturned())
                .withFailMessage(
                        left.connections() == connectionsBefore
                                ? "Only node %d of 3 could be reached, and connect failed without trying it: %s%n"
                                        + "A cluster does not tell a client about its nodes: the client must know them all."
                                : "connect reached node %d, which was up, and then threw: %s",
                        node + 1,
                        call.thrown())
                .isTrue();
        Connection connection = call.result();
        assertThat(connection != null && lab.closeLater(connection).isOpen() && connection.getPort() == left.port())
                .withFailMessage("Node %d was up, and connect returned no open connection to it.", node + 1)
                .isTrue();
        assertThat(lab.journal().events(CONNECT))
                .withFailMessage("connect did not use the factory that it was given, which knows the virtual host.")
                .allMatch(event -> event.client().vhost().equals(lab.vhost()));
        assertThat(connection)
                .withFailMessage("The connection has automatic recovery off, so it ends for good with its node.")
                .isInstanceOf(Recoverable.class);
        return connection;
    }

    private void recoversOn(int node, Connection connection, Sandbox lab) {
        int subscriptions = lab.journal().count(CONSUME);
        CompletableFuture<Boolean> recovered = nextRecoveryOf((Recoverable) connection);
        attempts.set(0);

        lab.network().leaveOnly(lab.nodes().get(node));

        Wait.upTo(TIME_LIMIT, () -> recovered.isDone() || attempts.get() > MOST_ATTEMPTS);
        assertThat(recovered)
                .withFailMessage(
                        attempts.get() > MOST_ATTEMPTS
                                ? "The connection lost its node, and never tried node %d, which was up.%n"
                                        + "Recovery tries only the addresses that were given to newConnection."
                                : "The connection lost its node, and was not back on node %d within the limit of %d s.",
                        node + 1,
                        TIME_LIMIT.toSeconds())
                .isDone();
        assertThat(lab.journal().count(CONSUME))
                .withFailMessage("The connection came back without its consumer, so no order would ever arrive.\n"
                        + "Topology recovery subscribes again. Leave it on.")
                .isGreaterThan(subscriptions);
    }

    private void connectsToTheLastOfSix(Sandbox lab) {
        Network away = lab.newNetwork();
        away.each(Link::takeDown);
        lab.network().leaveOnly(lab.nodes().get(2));
        List<Address> nodes = new ArrayList<>(away.addresses());
        nodes.set(0, new Address(OTHER_HOST, away.link().port()));
        nodes.addAll(lab.network().addresses());
        Call<Connection> call = connect("Only node 6 of 6 could be reached", nodes, lab);
        assertThat(call.hasReturned() && call.result() != null)
                .withFailMessage("Only node 6 of 6 could be reached, and connect failed.\n"
                        + "Use every address in the list, each with its own host.")
                .isTrue();
        call.result().abort();
    }

    private void throwsWhenNoNodeIsUp(Sandbox lab) {
        lab.network().each(Link::takeDown);
        lab.journal().fault("no node can be reached");
        assertThat(connect("No node was up", lab).hasReturned())
                .withFailMessage("No node was up, and connect returned as if all was well. Let it throw.")
                .isFalse();
    }

    private Call<Connection> connect(String situation, Sandbox lab) {
        return connect(situation, new ArrayList<>(lab.network().addresses()), lab);
    }

    private Call<Connection> connect(String situation, List<Address> nodes, Sandbox lab) {
        ConnectionFactory factory = lab.factory();
        factory.setAutomaticRecoveryEnabled(true);
        factory.setRecoveryDelayHandler(attempt -> {
            attempts.incrementAndGet();
            return 10;
        });
        RecoveryDelayHandler given = factory.getRecoveryDelayHandler();
        Call<Connection> call = Call.started(lab, () -> answer().connect(factory, nodes));
        assertThat(call.endsWithin(TIME_LIMIT))
                .withFailMessage(
                        "%s, and connect neither returned nor threw within the limit of %d s.",
                        situation, TIME_LIMIT.toSeconds())
                .isTrue();
        RecoveryPauses.requireBelow(TIME_LIMIT, factory, given);
        return call;
    }

    private static CompletableFuture<Boolean> nextRecoveryOf(Recoverable connection) {
        CompletableFuture<Boolean> recovered = new CompletableFuture<>();
        connection.addRecoveryListener(new RecoveryListener() {
            @Override
            public void handleRecovery(Recoverable recoverable) {
                recovered.complete(true);
            }

            @Override
            public void handleRecoveryStarted(Recoverable recoverable) {}
        });
        return recovered;
    }
}
