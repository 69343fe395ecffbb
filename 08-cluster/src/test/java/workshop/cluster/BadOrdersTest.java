package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.Program;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** What the consumer does with an order that it cannot handle. One node shows that as well as three. */
@LabTest
class BadOrdersTest {
    private static final List<String> ORDERS = Ledger.ids("order ", 100);
    private static final String POISON = "order 2";

    private final List<String> handled = new CopyOnWriteArrayList<>();

    @Test
    void anOrderWhoseHandlerAlwaysThrowsIsParkedAlone(Sandbox lab) throws Exception {
        publishOrders(lab);

        Consumer.consume(connect(lab.url(), lab), order -> {
            if (order.equals(POISON)) {
                throw new IllegalStateException("a bug");
            }
            handled.add(order);
        });

        assertOnlyThePoisonIsParked(lab);
    }

    /** To the broker, a cut connection and a dead JVM are the same, and 21 cuts are quicker than 21 JVMs. */
    @Test
    void anOrderThatCrashesTheConsumerEveryTimeIsParkedAlone(Sandbox lab) throws Exception {
        publishOrders(lab);
        Link link = lab.link();
        AtomicInteger crashes = new AtomicInteger();
        Connection connection = connect(lab.url(link.port()), lab);

        Consumer.consume(connection, order -> {
            if (order.equals(POISON)) {
                crashes.incrementAndGet();
                CompletableFuture<Object> lost = new CompletableFuture<>();
                connection.addShutdownListener(lost::complete);
                link.cut();
                lost.join();
            } else {
                handled.add(order);
            }
        });

        assertOnlyThePoisonIsParked(lab);
        assertThat(crashes).hasValueGreaterThan(1);
    }

    @Test
    void aShortOutageBehindTheHandlerParksNothing(Sandbox lab) throws Exception {
        publishOrders(lab);
        AtomicInteger calls = new AtomicInteger();

        Consumer.consume(connect(lab.url(), lab), order -> {
            if (calls.incrementAndGet() <= 3) {
                throw new IllegalStateException("the database is down");
            }
            handled.add(order);
        });

        Wait.untilAsserted(() -> assertThat(handled).isEqualTo(ORDERS));
        assertThat(lab.queues().ready(Orders.PARKED)).isZero();
    }

    @Test
    void bytesThatAreNotUtf8AreParkedWhole(Sandbox lab) throws Exception {
        byte[] gbk = "张三 100".getBytes(Charset.forName("GBK"));
        publish(gbk, 1, lab);
        lab.queues().publish("", Orders.QUEUE, List.of("李四 5000"));

        Consumer.consume(connect(lab.url(), lab), handled::add);

        Wait.until("one is parked and one handled", () -> lab.queues().ready(Orders.PARKED) == 1 && !handled.isEmpty());
        assertThat(handled).containsExactly("李四 5000");
        assertThat(lab.queues().drain(Orders.PARKED).get(0).getBody()).isEqualTo(gbk);
    }

    @Test
    void aBacklogThatIsLargerThanTheHeapIsWorkedOff(Sandbox lab) throws Exception {
        byte[] fourMegabytes = new byte[4_000_000];
        Arrays.fill(fourMegabytes, (byte) 'x');
        publish(fourMegabytes, 16, lab);

        Child consumer = lab.launch("consumer", Map.of("-Xmx48m", ""), SlowConsumer.class);

        consumer.awaitLines("Handled 4000000 characters", 16);
        assertThat(lab.queues().ready(Orders.PARKED)).isZero();
    }

    /** Slow on its first order, which gives the broker time to send as many more as the prefetch allows. */
    static final class SlowConsumer {
        public static void main(String[] args) {
            AtomicInteger calls = new AtomicInteger();
            Program.run(broker -> Program.awaitCtrlC(Consumer.consume(broker.connectConsumer("slow"), order -> {
                if (calls.incrementAndGet() == 1) {
                    Program.stillRunningAfter(Duration.ofSeconds(1));
                }
                System.out.println("Handled " + order.length() + " characters");
            })));
        }
    }

    private void assertOnlyThePoisonIsParked(Sandbox lab) throws Exception {
        List<String> good = new ArrayList<>(ORDERS);
        good.remove(POISON);
        Wait.untilAsserted(() -> assertThat(handled).containsAll(good));
        Wait.until("an order is parked", () -> lab.queues().ready(Orders.PARKED) > 0);
        assertThat(lab.queues().drainTexts(Orders.PARKED)).containsExactly(POISON);
    }

    private static Connection connect(String url, Sandbox lab) {
        return lab.closeLater(Broker.at(url).connectConsumer("consumer"));
    }

    private static void publishOrders(Sandbox lab) throws Exception {
        Orders.declare(lab.channel());
        lab.queues().publish("", Orders.QUEUE, ORDERS);
    }

    private static void publish(byte[] body, int times, Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Orders.declare(channel);
        channel.confirmSelect();
        for (int i = 0; i < times; i++) {
            channel.basicPublish("", Orders.QUEUE, MessageProperties.PERSISTENT_BASIC, body);
            channel.waitForConfirmsOrDie(30_000);
        }
    }
}
