package workshop.simple;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import workshop.common.Program;
import workshop.common.Text;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class AwkwardMessagesTest {
    @Test
    void bytesThatAreNotUtf8AreShownWhole(Sandbox lab) throws Exception {
        byte[] one = "张三 100".getBytes(Charset.forName("GBK"));
        byte[] other = "李四 100".getBytes(Charset.forName("GBK"));
        List<String> received = new CopyOnWriteArrayList<>();
        Consumer.consume(lab.channel(), received::add);

        Channel channel = lab.channel();
        channel.basicPublish("", Hello.QUEUE, null, one);
        channel.basicPublish("", Hello.QUEUE, null, other);

        Wait.until("both have arrived", () -> received.size() == 2);
        assertThat(received).doesNotHaveDuplicates().containsExactly(Text.show(one), Text.show(other));
    }

    @Test
    void aBacklogOfLargeMessagesFitsInASmallHeap(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Hello.declare(channel);
        channel.confirmSelect();
        byte[] body = new byte[4_000_000];
        Arrays.fill(body, (byte) 'x');
        for (int i = 0; i < 16; i++) {
            channel.basicPublish("", Hello.QUEUE, null, body);
            channel.waitForConfirmsOrDie(30_000);
        }

        Child consumer = lab.launch("consumer", Map.of("-Xmx48m", ""), SlowConsumer.class);

        assertThat(consumer.awaitLines("Received 4000000 characters", 16).isAlive())
                .isTrue();
    }

    /** Slow on its first message, which gives the broker time to send all that the prefetch allows. */
    public static final class SlowConsumer {
        private static Duration pause = Duration.ofSeconds(1);

        public static void main(String[] args) {
            Program.run(broker -> Program.awaitCtrlC(
                    Consumer.consume(broker.connectConsumer("slow").createChannel(), text -> {
                        LockSupport.parkNanos(pause.toNanos());
                        pause = Duration.ZERO;
                        System.out.println("Received " + text.length() + " characters");
                    })));
        }
    }
}
