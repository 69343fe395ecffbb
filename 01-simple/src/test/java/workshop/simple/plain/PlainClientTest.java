package workshop.simple.plain;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Connection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.simple.Hello;

@LabTest
class PlainClientTest {
    @Test
    void theMainsSendAndReceiveAndSayWhyTheyStop(Sandbox lab) throws Exception {
        assertThat(lab.launch("send", Send.class, "绿茶", "please").awaitSuccess().lines())
                .endsWith("Sent: 绿茶 please");
        Hello.declare(lab.channel()); // the same queue as Producer's and Consumer's
        Child receive = lab.launch("receive", Receive.class).awaitLine("Received: 绿茶 please");

        lab.channel().queueDelete(Rabbit.QUEUE);

        assertThat(receive.awaitExit()).isEqualTo(1);
        assertThat(receive.output()).contains("The deliveries stopped: the queue was deleted");
    }

    @Test
    void aLostConnectionEndsTheDeliveriesWithItsReason(Sandbox lab) throws Exception {
        Link link = lab.link();
        Connection connection = lab.closeLater(Rabbit.connect(lab.url(link.port())));
        CompletableFuture<String> stopped = Receive.receive(connection, body -> {});

        link.cut();

        assertThat(stopped.get(30, SECONDS)).contains("connection error");
    }

    @Test
    void aMessageWhoseWorkThrowsStaysInTheQueue(Sandbox lab) throws Exception {
        Connection connection = lab.factory().newConnection();
        Send.send(connection, "tea");

        CompletableFuture<String> stopped = Receive.receive(connection, body -> {
            throw new IllegalStateException("a bug");
        });

        assertThat(stopped.get(30, SECONDS)).contains("exception");
        Wait.until("the message is back", () -> lab.queues().ready(Rabbit.QUEUE) == 1);
    }

    @Test
    void aMessageThatAFullQueueRefusesIsNotCalledSent(Sandbox lab) throws Exception {
        lab.queues().policy("full", Rabbit.QUEUE, Map.of("max-length", 1, "overflow", "reject-publish"));
        Connection connection = lab.factory().newConnection();
        Send.send(connection, "tea");

        assertThatThrownBy(() -> Send.send(connection, "coffee")).hasMessageContaining("did not take");
    }

    @Test
    void aBadUrlIsRefusedWithoutShowingItsPassword() {
        for (String url : List.of("amqp://ann:s3cret@my_host", "amqp://ann:s3cret@a:1,b:2", "ann:s3cret x", "host")) {
            assertThatThrownBy(() -> Rabbit.connect(url))
                    .hasMessageContaining("Write the URL as")
                    .hasMessageNotContaining("s3cret")
                    .hasNoCause();
        }
    }
}
