package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.Program;
import workshop.common.Text;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.pubsub.Checkout.Inbox;
import workshop.pubsub.solution.Loyalty;
import workshop.pubsub.solution.SalesReport;
import workshop.pubsub.solution.Services;

/** Every kind of subscriber, with odd messages, odd broker settings and a bad network. */
@LabTest
class SubscriberFaultsTest {
    @Test
    void bytesThatAreNotUtf8StayWholeAndHoldUpNothing(Sandbox lab) throws Exception {
        List<Inbox> inboxes = List.of(new Inbox(), new Inbox(), new Inbox(), new Inbox());
        Subscriber.subscribe(lab.channel(), "email", inboxes.get(0));
        Dashboard.watch(lab.channel(), inboxes.get(1));
        SalesReport.read(lab.channel(), inboxes.get(2));
        Replay.read(lab.channel(), 0, (event, offset) -> inboxes.get(3).accept(event));
        byte[] first = "张三".getBytes(Charset.forName("GBK"));
        byte[] second = "李四".getBytes(Charset.forName("GBK"));

        publish(lab, first, 1);
        publish(lab, second, 1);
        lab.queues().publish(Orders.EXCHANGE, "", List.of("order 1"));

        for (Inbox inbox : inboxes) {
            Wait.untilAsserted(() -> assertThat(inbox.events())
                    .containsExactly(Text.show(first), Text.show(second), "order 1")
                    .doesNotHaveDuplicates());
        }
    }

    /** As a quorum queue, each would drop an event at its 21st delivery, and has nowhere to park it. */
    @Test
    void aDefaultQueueTypeOfQuorumChangesNoQueue(Sandbox lab) throws Exception {
        lab.node().run("rabbitmqctl", "update_vhost_metadata", lab.vhost(), "--default-queue-type", "quorum");

        Subscriber.subscribe(lab.channel(), "email", new Inbox());
        Dashboard.watch(lab.channel(), new Inbox());
        Loyalty.subscribe(lab.channel(), new Inbox());
        Services.subscribe(lab.channel(), "invoices", new Inbox());

        assertThat(lab.management().getQueues(lab.vhost()))
                .map(QueueInfo::getType)
                .containsExactly("classic", "classic", "classic", "classic");
    }

    @Test
    void aQueueThatWasDeclaredWithoutATypeOpensWithItsEvents(Sandbox lab) throws Exception {
        String queue = "lesson03.orders.email";
        lab.channel()
                .queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, Map.of());
        lab.queues().publish("", queue, List.of("order 1"));
        Inbox email = new Inbox();

        Subscriber.subscribe(lab.channel(), "email", email);

        Wait.untilAsserted(() -> assertThat(email.orders()).containsExactly("order 1"));
    }

    @Test
    void theDashboardIsBackWhileTheBrokerStillHoldsItsOldConnection(Sandbox lab) throws Exception {
        Link link = lab.link();
        Connection connection = lab.closeLater(Broker.at(lab.url(link.port())).connectConsumer("dashboard"));
        Inbox dashboard = new Inbox();
        Dashboard.watch(connection.createChannel(), dashboard);
        Checkout checkout = new Checkout(lab);

        link.cutClientSide();

        Wait.until("it is back", () -> link.connections() == 2 && checkout.catchUp(dashboard));
        assertThat(lab.management().getQueues(lab.vhost()))
                .as("its old queue and its new one")
                .hasSize(2);
    }

    @Test
    void aBacklogOfLargeEventsFitsInASmallHeap(Sandbox lab) throws Exception {
        History.declare(lab.channel());
        Subscriber.subscribe(lab.channel(), "email", new Inbox()).close();
        byte[] large = new byte[4_000_000];
        Arrays.fill(large, (byte) 'x');
        publish(lab, large, 16);

        for (String kind : List.of("queue", "stream", "report")) {
            Child reader = lab.launch(kind, Map.of("-Xmx48m", ""), SlowReader.class, kind);

            reader.awaitLines("Read 4000000 characters", 16).ctrlC();
        }
    }

    /** It is slow over its first event, so the broker has time to send all that the prefetch allows. */
    static final class SlowReader {
        private static boolean first = true;

        public static void main(String[] args) {
            Consumer<String> handler = event -> {
                LockSupport.parkNanos(Duration.ofMillis(first ? 500 : 0).toNanos());
                first = false;
                System.out.println("Read " + event.length() + " characters");
            };
            Program.run(broker -> {
                try (Connection connection = broker.connectConsumer("slow reader")) {
                    Channel channel = connection.createChannel();
                    Program.awaitCtrlC(
                            switch (args[0]) {
                                case "queue" -> Subscriber.subscribe(channel, "email", handler);
                                case "stream" -> Replay.read(channel, 0, (event, offset) -> handler.accept(event));
                                default -> SalesReport.read(channel, handler);
                            });
                }
            });
        }
    }

    private static void publish(Sandbox lab, byte[] body, int times) throws Exception {
        Channel channel = lab.channel();
        channel.confirmSelect();
        for (int i = 0; i < times; i++) {
            channel.basicPublish(Orders.EXCHANGE, "", MessageProperties.PERSISTENT_BASIC, body);
            channel.waitForConfirmsOrDie(30_000);
        }
    }
}
