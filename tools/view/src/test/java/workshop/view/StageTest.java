package workshop.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.server.Ports;

@LabTest
class StageTest {
    private final int amqpPort = Ports.free();
    private int pagePort;
    private String kill;

    @BeforeEach
    void setUp(Sandbox lab) throws IOException {
        Stage stage = lab.closeLater(new Stage(lab.nodes(), List.of(amqpPort), 0));
        pagePort = URI.create(stage.pageUrl()).getPort();
        kill = "{\"action\": \"kill\", \"node\": \"" + lab.node().name() + "\"}";
    }

    @Test
    void aNodeThatIsDownRefusesConnectionsAndLosesItsTransientMessages(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab);
        Channel channel = lab.channel();
        channel.queueDeclare("orders", true, false, false, null);
        channel.confirmSelect();
        channel.basicPublish("", "orders", /* transient */ null, new byte[0]);
        channel.waitForConfirmsOrDie(30_000);

        assertThat(post(kill)).startsWith("HTTP/1.1 200");
        assertThat(lab.node().isRunning()).isFalse();
        assertThatThrownBy(() -> Ports.connect(amqpPort)).isInstanceOf(ConnectException.class);

        String start = kill.replace("kill", "start");
        FutureTask<String> interrupted = new FutureTask<>(() -> post(start));
        new Thread(interrupted).start();
        Wait.until("it is starting", lab.node()::isRunning);
        assertThat(post(kill)).startsWith("HTTP/1.1 200");
        assertThat(interrupted.get()).startsWith("HTTP/1.1 200");

        assertThat(post(start)).startsWith("HTTP/1.1 200");
        assertThat(lab.factory(amqpPort).newConnection().isOpen()).isTrue();
        assertThat(page.total("gone")).isOne();
        assertThat(page.ready("orders")).isZero().isEqualTo(lab.queues().ready("orders"));
    }

    @Test
    void anotherSiteCanNeitherReadThePageNorPressItsButtons(Sandbox lab) throws Exception {
        String ours = "Host: localhost:" + pagePort;
        assertThat(request("GET /", ours, "")).startsWith("HTTP/1.1 200").contains("frame-ancestors 'none'");
        for (String path : List.of("/", "/steps", "/replay.html")) {
            assertThat(request("GET " + path, "Host: other.example:" + pagePort, ""))
                    .startsWith("HTTP/1.1 403");
        }
        for (String origin : List.of("", "\r\nOrigin: null", "\r\nOrigin: http://localhost:" + amqpPort)) {
            assertThat(request("POST /actions", ours + origin, kill)).startsWith("HTTP/1.1 403");
        }
        assertThat(request("GET /actions", ours, kill)).startsWith("HTTP/1.1 404");
        assertThat(lab.node().isRunning()).isTrue();
    }

    @Test
    void aBadRequestIsToldItsCause(Sandbox lab) throws Exception {
        assertThat(post("[")).endsWith("The request is not a JSON object of texts.");
        assertThat(post("{\"action\": \"kill\"}")).endsWith("The request has no 'node'.");
        assertThat(post("{\"action\": \"kill\", \"node\": \"hare\"}")).endsWith("There is no node 'hare'.");
        assertThat(post("""
                        {"action": "publish", "vhost": "%s", "exchange": "none", "key": "", "body": ""}""".formatted(lab.vhost()))).contains("RabbitMQ refused: NOT_FOUND - no exchange 'none'");
    }

    @Test
    void aTabThatReadsNothingHoldsUpNoPublisher(Sandbox lab) throws Exception {
        Channel channel = lab.factory(amqpPort).newConnection().createChannel();
        channel.confirmSelect();
        // JSON escapes each byte, so these steps take 12 MB: more than the sockets can hold.
        var bulky = new AMQP.BasicProperties.Builder().headers(Map.of("filler", "\0".repeat(3_500)));
        for (int i = 0; i < 450; i++) {
            channel.basicPublish("", "nowhere", bulky.build(), new byte[1_024]);
        }
        channel.waitForConfirmsOrDie(30_000);

        try (Socket tab = Ports.connect(pagePort)) {
            tab.setReceiveBufferSize(4_096);
            tab.setSoTimeout(60_000);
            tab.getOutputStream()
                    .write(("GET /steps HTTP/1.1\r\nHost: localhost:" + pagePort + "\r\n\r\n").getBytes(UTF_8));
            assertThat(tab.getInputStream().readNBytes(1_000)).asString(UTF_8).contains("data:"); // and no more

            channel.basicPublish("", "nowhere", null, new byte[0]);
            assertThat(channel.waitForConfirms(30_000)).isTrue();
        }
    }

    @Test
    void thePageKnowsTheStoredQueuesBeforeTheFirstClientComes(Sandbox lab) throws Exception {
        lab.queues().channel().queueDeclare("stored", true, false, false, null);
        int port = Ports.free();
        pagePort = URI.create(
                        lab.closeLater(new Stage(lab.nodes(), List.of(port), 0)).pageUrl())
                .getPort();
        Channel channel = lab.factory(port).newConnection().createChannel();
        channel.confirmSelect();
        channel.basicPublish("", "stored", null, new byte[0]);
        channel.waitForConfirmsOrDie(30_000);

        assertThat(request("GET /replay.html", "Host: localhost:" + pagePort, ""))
                .contains("takes the key as a queue's name")
                .doesNotContain("no queue takes it");
    }

    @Test
    void ifThePagesPortIsTakenItUsesAnother(Sandbox lab) throws Exception {
        try (ServerSocket taken = new ServerSocket(0, 1, Ports.address(0).getAddress());
                Stage second = new Stage(lab.nodes(), List.of(Ports.free()), taken.getLocalPort())) {
            assertThat(URI.create(second.pageUrl()).getPort()).isPositive().isNotEqualTo(taken.getLocalPort());
        }
    }

    private String post(String body) throws IOException {
        return request(
                "POST /actions", "Host: localhost:" + pagePort + "\r\nOrigin: http://localhost:" + pagePort, body);
    }

    /** By hand, since Java's own client does not let a caller choose the Host header. */
    private String request(String what, String headers, String body) throws IOException {
        try (Socket socket = Ports.connect(pagePort)) {
            socket.setSoTimeout(150_000);
            String request = what + " HTTP/1.1\r\n" + headers + "\r\nConnection: close\r\nContent-Length: "
                    + body.length() + "\r\n\r\n" + body;
            socket.getOutputStream().write(request.getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
