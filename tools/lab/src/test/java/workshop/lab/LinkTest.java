package workshop.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.JournalTest.QUEUE;
import static workshop.lab.JournalTest.declared;
import static workshop.lab.JournalTest.names;
import static workshop.lab.JournalTest.publish;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.REQUEUE;
import static workshop.lab.journal.Kind.UNDECODED;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import workshop.lab.journal.Event;
import workshop.lab.server.Ports;

@LabTest
class LinkTest {
    @Test
    void aFaultWaitsForTheThirdConfirm(Sandbox lab) throws Exception {
        Link link = lab.network().link();
        Trap trap = link.before(CONFIRM.number(3), link::cut);
        Channel channel = declared(lab.channel());
        channel.confirmSelect();

        assertThatThrownBy(() -> {
                    for (String order : Ledger.ids("order ", 5)) {
                        publish(channel, List.of(order));
                        channel.waitForConfirmsOrDie(30_000);
                    }
                })
                .isInstanceOf(ShutdownSignalException.class);

        assertThat(names(lab, Event::isSwallowed)).containsExactly("order 3");
        assertThat(trap.struckAt().orElseThrow().isAbout("order 3")).isTrue();
        assertThat(lab.journal().count(CONFIRM)).isEqualTo(2);
        assertThat(lab.queues().ready(QUEUE)).isEqualTo(3);
        assertThat(lab.journal().openConnections()).isZero();
    }

    @Test
    void aCutAfterAnAckKeepsTheAckAndLosesWhatFollows(Sandbox lab) throws Exception {
        Link link = lab.network().link();
        link.after(ACK, link::cutOnceHandled);
        link.delay(Duration.ofMillis(10));
        Channel channel = declared(lab.channel());
        lab.queues().publish("", QUEUE, List.of("order 1", "order 2"));
        channel.basicGet(QUEUE, /* autoAck= */ false);
        channel.basicGet(QUEUE, /* autoAck= */ false);

        channel.basicAck(1, /* multiple= */ false);

        Wait.until("the other is back", () -> lab.queues().ready(QUEUE) > 0);
        assertThat(lab.queues().drainTexts(QUEUE)).containsExactly("order 2");
        assertThat(names(lab, REQUEUE)).containsExactly("order 2");
    }

    @Test
    void aSwallowedAckLeavesItsDeliveryOpen(Sandbox lab) throws Exception {
        Link link = lab.network().link();
        Channel channel = declared(lab.channel());
        lab.queues().publish("", QUEUE, List.of("order 1"));
        channel.basicGet(QUEUE, /* autoAck= */ false);

        link.swallowRequests();
        channel.basicAck(1, /* multiple= */ false);
        assertThat(lab.journal().unacked()).isEqualTo(1);
        link.cut();

        assertThat(names(lab, ACK.and(Event::isSwallowed).or(REQUEUE))).containsExactly("order 1", "order 1");
        Wait.until("it is back", () -> lab.queues().ready(QUEUE) == 1);
    }

    @Test
    void onlyOneSideHearsOfAOneSidedCut(Sandbox lab) throws Exception {
        Link link = lab.network().link();
        Channel first = declared(lab.channel());
        first.basicConsume(QUEUE, /* autoAck= */ true, (tag, delivery) -> {}, tag -> {});
        link.cutClientSide();
        Wait.until("the client notices", () -> !first.isOpen());
        lab.queues().publish("", QUEUE, List.of("order 1"));
        Wait.until(
                "RabbitMQ still delivers",
                () -> !lab.journal().events(DELIVER.and(Event::isSwallowed)).isEmpty());

        Channel second = lab.channel();
        second.basicConsume(QUEUE, /* autoAck= */ true, (tag, delivery) -> {}, tag -> {});
        link.cutServerSide();
        Wait.until("RabbitMQ notices", () -> lab.queues().consumers(QUEUE) == 0);
        publish(second, List.of("order 2"));
        assertThat(names(lab, PUBLISH.and(Event::isSwallowed))).containsExactly("order 2");
        assertThat(second.isOpen()).isTrue();
    }

    @Test
    void tlsPassesUntouchedAndIsMarked(Sandbox lab) throws Exception {
        byte[] bytes = new byte[20_000];
        new Random(1).nextBytes(bytes);
        bytes[0] = 0x16; // the start of every TLS handshake
        try (ServerSocket server = listen();
                Socket client = Ports.connect(lab.link(server.getLocalPort()).port());
                Socket accepted = server.accept()) {
            client.setSoTimeout(30_000);
            accepted.setSoTimeout(30_000);
            client.getOutputStream().write(bytes);
            assertThat(accepted.getInputStream().readNBytes(bytes.length)).isEqualTo(bytes);
            accepted.getOutputStream().write(1); // as the start of a frame, this would be held back
            assertThat(client.getInputStream().read()).isEqualTo(1);
        }
        assertThat(lab.journal().events(UNDECODED)).map(Event::text).containsExactly("TLS");
    }

    @Test
    void amqp10PassesUntouchedAndIsMarked(Sandbox lab) throws Exception {
        assertThat(answerToAmqp10(lab.network().link().port()))
                .contains("PLAIN")
                .isEqualTo(answerToAmqp10(lab.node().port()));
        assertThat(lab.journal().events()).map(Event::text).containsExactly("AMQP 1.0");
    }

    @Test
    void aServerThatStopsReadingStopsTheClient(Sandbox lab) throws Exception {
        long megabytes = 200;
        AtomicLong written = new AtomicLong();
        try (ServerSocket server = listen();
                Socket client = Ports.connect(lab.link(server.getLocalPort()).port());
                Socket accepted = server.accept()) {
            CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
                try {
                    for (byte[] one = new byte[1_000_000]; written.get() < megabytes; written.incrementAndGet()) {
                        client.getOutputStream().write(one);
                    }
                } catch (IOException e) {
                    throw new AssertionError(e);
                }
            });
            assertThat(Wait.upTo(Duration.ofMillis(500), () -> written.get() > megabytes / 2))
                    .isFalse();

            accepted.getInputStream().skipNBytes(megabytes * 1_000_000);
            writer.join();
        }
    }

    /** RabbitMQ repeats the greeting, and then sends a frame that lists the ways to log in. */
    private static String answerToAmqp10(int port) throws IOException {
        byte[] greeting = "AMQP\3\1\0\0".getBytes(ISO_8859_1);
        try (Socket client = Ports.connect(port)) {
            client.setSoTimeout(30_000);
            client.getOutputStream().write(greeting);
            DataInputStream answer = new DataInputStream(client.getInputStream());
            assertThat(answer.readNBytes(greeting.length)).isEqualTo(greeting);
            return new String(answer.readNBytes(answer.readInt() - Integer.BYTES), ISO_8859_1);
        }
    }

    static ServerSocket listen() throws IOException {
        ServerSocket server = new ServerSocket();
        server.bind(Ports.address(0));
        return server;
    }
}
