package workshop.lab;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.rabbitmq.http.client.Client;
import com.rabbitmq.http.client.HttpClientException;
import com.rabbitmq.http.client.HttpException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import workshop.lab.server.Management;
import workshop.lab.server.Ports;

@LabTest
class ManagementTest {
    private static final Duration SHORT = Duration.ofMillis(400);

    @Test
    void aCallToAFrozenNodeEnds(Sandbox lab) {
        Client api = Management.client(lab.node().managementUrl(), "guest", "guest", SHORT);

        lab.node().freeze();

        assertTimesOut(api::getVhosts);
        assertTimesOut(() -> api.deleteQueue(lab.vhost(), "orders"));
    }

    @Test
    void aCallEndsIfTheServerFallsSilentInTheMiddleOfItsAnswer(Sandbox lab) throws Exception {
        ServerSocket server = lab.closeLater(LinkTest.listen());
        new Thread(new FutureTask<>(() -> {
                    Socket client = lab.closeLater(server.accept());
                    client.getInputStream().read();
                    client.getOutputStream()
                            .write("HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n[".getBytes(US_ASCII));
                    return client;
                }))
                .start();
        String url = "http://" + Ports.HOST + ":" + server.getLocalPort();

        assertTimesOut(Management.client(url, "guest", "guest", SHORT)::getVhosts);
    }

    @Test
    void aRefusalKeepsItsStatus(Sandbox lab) {
        Client api = Management.client(lab.node().managementUrl(), "guest", "wrong", Duration.ofMinutes(1));

        assertThatExceptionOfType(HttpClientException.class)
                .isThrownBy(api::getVhosts)
                .satisfies(refusal -> assertThat(refusal.status()).isEqualTo(401));
    }

    private static void assertTimesOut(ThrowingCallable call) {
        assertThatExceptionOfType(HttpException.class).isThrownBy(call).matches(HttpException::isTimeout);
    }
}
