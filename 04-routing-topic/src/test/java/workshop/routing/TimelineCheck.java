package workshop.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.commons.support.ReflectionSupport.invokeMethod;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Restart;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.routing.exercise.Timeline;

@ExerciseCheck
class TimelineCheck {
    /** Some of these have negative hash codes. */
    private static final List<String> ORDERS = Ledger.ids("order-", 12);

    Class<?> answer() {
        return Timeline.class;
    }

    /** An event that a worker was given. The workers acknowledge nothing, so each still holds all that it got. */
    private record Held(String worker, int partition, String event) {}

    @Test
    void oneWorkerAtATimeGetsTheEventsOfAnOrder(Sandbox lab) throws Exception {
        Connection connection = lab.factory().newConnection();
        Method declare = answer().getMethod("declare", Channel.class, String.class);
        List<Held> held = new CopyOnWriteArrayList<>();
        for (int partition = 0; partition < Timeline.PARTITIONS; partition++) {
            invokeMethod(declare, null, connection.createChannel(), queue(partition));
            startWorker(connection, partition, "A", held);
            startWorker(connection, partition, "B", held);
        }

        Ledger ledger = publish(connection.createChannel());
        Wait.upTo(Duration.ofSeconds(4), () -> held.size() >= ledger.sentCount());
        held.forEach(each -> ledger.applied(each.event));
        assertThat(ledger.isExact())
                .withFailMessage("%s%nEvery event must reach a worker.", ledger.report())
                .isTrue();

        for (String order : ORDERS) {
            Held first = find(held, order + " placed");
            for (String step : OrderProducer.STEPS) {
                Held later = find(held, order + " " + step);
                assertThat(later.worker)
                        .withFailMessage(
                                "Out of order: worker %s got \"%s\" while worker %s still held \"%s\".%n%s",
                                later.worker,
                                later.event,
                                first.worker,
                                first.event,
                                later.partition == first.partition
                                        ? "They shared a queue, but it deals its messages out to both of its consumers."
                                        : "They went to different queues, and there is no order between queues.")
                        .isEqualTo(first.worker);
            }
        }
        assertThat(held.stream().map(Held::partition).distinct().count())
                .withFailMessage(
                        "All 12 orders went to one partition. That keeps order, but one worker does everything.")
                .isGreaterThan(1);

        Class<?> restarted = Restart.of(answer());
        for (int i = ORDERS.size() - 1; i >= 0; i--) {
            String order = ORDERS.get(i);
            assertThat(partitionOf(restarted, order, "shipped"))
                    .withFailMessage(
                            "After a restart, the producer sent the events of %s to another partition.%n"
                                    + "Work the partition out from the order id: a new process remembers nothing.",
                            order)
                    .isEqualTo(find(held, order + " placed").partition);
        }
    }

    private static int partitionOf(Class<?> answer, String order, String step) throws NoSuchMethodException {
        return (int) invokeMethod(answer.getMethod("partitionOf", String.class, String.class), null, order, step);
    }

    private Ledger publish(Channel channel) throws Exception {
        Ledger ledger = new Ledger("events");
        for (String order : ORDERS) {
            for (String step : OrderProducer.STEPS) {
                String event = order + " " + step;
                int partition = partitionOf(answer(), order, step);
                assertThat(partition)
                        .withFailMessage(
                                "\"%s\" went to partition %d, and there are only 0 to %d.%n"
                                        + "A hash code can be negative, and then so is its remainder.",
                                event, partition, Timeline.PARTITIONS - 1)
                        .isBetween(0, Timeline.PARTITIONS - 1);
                ledger.sent(event);
                channel.basicPublish("", queue(partition), MessageProperties.TEXT_PLAIN, event.getBytes(UTF_8));
            }
        }
        return ledger;
    }

    private static void startWorker(Connection connection, int partition, String letter, List<Held> held)
            throws IOException {
        connection
                .createChannel()
                .basicConsume(
                        queue(partition),
                        /* autoAck= */ false,
                        (tag, delivery) -> held.add(
                                new Held(partition + letter, partition, new String(delivery.getBody(), UTF_8))),
                        tag -> {});
    }

    private static Held find(List<Held> held, String event) {
        return held.stream()
                .filter(each -> each.event.equals(event))
                .findFirst()
                .orElseThrow();
    }

    private static String queue(int partition) {
        return "lesson04.timeline." + partition;
    }
}
