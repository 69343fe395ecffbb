package workshop.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import workshop.common.Text;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.routing.solution.Dispatch;
import workshop.routing.solution.Timeline;

/** The mains and solutions, with odd messages and odd broker settings. */
@LabTest
class FaultsTest {
    @Test
    void bytesThatAreNotUtf8StayWholeAndHoldUpNothing(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Shop.declare(channel);
        List<String> events = new CopyOnWriteArrayList<>();
        new PartitionConsumer(lab.channel(), 0, events::add);
        byte[] gbk = "张三".getBytes(Charset.forName("GBK"));

        for (String queue : List.of(Shop.BILLING, Partitions.queue(0))) {
            publish(channel, queue, gbk);
            lab.queues().publish("", queue, List.of("tea"));
        }

        assertThat(lab.launch("consumer", Consumer.class).awaitLine("got: tea").lines())
                .contains(Shop.BILLING + " got: " + Text.show(gbk));
        Wait.untilAsserted(() -> assertThat(events).containsExactly(Text.show(gbk), "tea"));
    }

    /** As a quorum queue, each would drop a message at its 21st delivery, and has nowhere to park it. */
    @Test
    void aDefaultQueueTypeOfQuorumChangesNoQueue(Sandbox lab) throws Exception {
        lab.node().run("rabbitmqctl", "update_vhost_metadata", lab.vhost(), "--default-queue-type", "quorum");
        Channel channel = lab.channel();

        Shop.declare(channel);
        Shop.temporaryQueue(channel, "lesson04.temporary.");
        Partitions.declare(channel);
        Timeline.declare(channel, "lesson04.timeline");
        new Dispatch(channel);

        assertThat(lab.management().getQueues(lab.vhost()))
                .map(QueueInfo::getType)
                .containsOnly("classic");
    }

    @Test
    void queuesThatWereDeclaredWithoutATypeOpenWithTheirMessages(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Map<String, Object> arguments = Map.of("x-single-active-consumer", true);
        channel.queueDeclare(
                Partitions.queue(0), /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
        lab.queues().publish("", Partitions.queue(0), List.of("tea"));

        Partitions.declare(channel);

        assertThat(lab.queues().drainTexts(Partitions.queue(0))).containsExactly("tea");
    }

    @Test
    void aBacklogOfLargeMessagesFitsInASmallHeap(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Shop.declare(channel);
        byte[] large = new byte[5_000_000];
        Arrays.fill(large, (byte) 'x');
        for (int i = 0; i < 24; i++) {
            publish(channel, Shop.QUEUES.get(i % Shop.QUEUES.size()), large);
        }

        Child consumer = lab.launch("consumer", Map.of("-Xmx80m", ""), Consumer.class);

        Wait.until("it is through, or has stopped", () -> consumer.count(" got: x") == 24 || !consumer.isAlive());
        assertThat(consumer.count(" got: x")).isEqualTo(24);
    }

    @Test
    void dispatchThrowsForAParcelThatComesBackAndSendsTheNext(Sandbox lab) throws Exception {
        Dispatch dispatch = new Dispatch(lab.channel());
        lab.channel().exchangeDelete(Dispatch.LOST_AND_FOUND);

        assertThatThrownBy(() -> dispatch.send("drone.eu", "tea")).hasMessageContaining("'tea' came back");
        dispatch.send("post.eu", "coffee");

        assertThat(lab.queues().drainTexts(Dispatch.POST)).containsExactly("coffee");
    }

    @Test
    void dispatchThrowsForAParcelThatIsRefusedAndSendsTheNext(Sandbox lab) throws Exception {
        lab.queues().policy("full", "lost-and-found", Map.of("max-length", 0, "overflow", "reject-publish"));
        Dispatch dispatch = new Dispatch(lab.channel());

        assertThatThrownBy(() -> dispatch.send("drone.eu", "tea")).hasMessageContaining("refused 'tea'");
        dispatch.send("post.eu", "coffee");

        assertThat(lab.queues().drainTexts(Dispatch.POST)).containsExactly("coffee");
    }

    private static void publish(Channel channel, String queue, byte[] body) throws Exception {
        channel.confirmSelect();
        channel.basicPublish("", queue, MessageProperties.PERSISTENT_BASIC, body);
        channel.waitForConfirmsOrDie(30_000);
    }
}
