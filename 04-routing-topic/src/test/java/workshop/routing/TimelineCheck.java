package workshop.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.DECLARE_QUEUE;
import static workshop.lab.journal.Kind.DELIVER;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.ExerciseCheck;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Lasting;
import workshop.lab.journal.Event;
import workshop.routing.exercise.Timeline;

@ExerciseCheck
class TimelineCheck {
    private static final int PARTITIONS = 4;
    private static final List<String> STEPS =
            List.of("placed", "paid", "packed", "shipped", "cancelled", "returned", "refunded");

    /** A day's orders in shops that each make their ids in another way. Many have negative hash codes. */
    private static final List<List<String>> DAYS = List.of(
            orders(n -> "order-" + n),
            orders(n -> "order-" + (73_058_200 + 20 * n)),
            orders(n -> "2031-05-17/" + (4_100 + n) + "/web-shop"),
            orders(n -> "shop/europe/".repeat(6) + n + "/standard-delivery".repeat(4)),
            orders(n -> "QX" + (char) ('A' + n / 26) + (char) ('A' + n % 26)),
            orders(n -> UUID.nameUUIDFromBytes(new byte[] {(byte) n}).toString()));

    /** The last one has the hash code Integer.MIN_VALUE, which Math.abs leaves negative. */
    private static final List<String> ODD_IDS = List.of("7", "Zoë's order", "polygenelubricants");

    interface Answer {
        int partitionOf(String orderId, String step);

        void declare(Channel channel, String queue) throws IOException;
    }

    Class<?> answer() {
        return Timeline.class;
    }

    @Test
    void oneWorkerAtATimeGetsTheEventsOfAnOrder(Sandbox lab) throws Exception {

        // In this JVM, the lab gives the answer another default charset.
        Child otherJvm = lab.launch(
                "another producer",
                Map.of("-Dfile.encoding", "UTF-8", "-Duser.language", "tr"),
                OtherProducer.class,
                answer().getName());
        Answer producer = new Life(lab).load(Answer.class, answer());
        Map<String, Integer> partitions = new LinkedHashMap<>();
        Stream.concat(DAYS.stream().flatMap(List::stream), ODD_IDS.stream())
                .forEach(order -> partitions.put(order, partitionOf(producer, order, "placed")));

        partitions.forEach((order, partition) -> allStepsGoTo(partition, producer, order));
        DAYS.forEach(day -> theOrdersAreSpread(day, partitions));
        for (int restart = 0; restart < 8; restart++) { // one that chooses by chance agrees now and then
            anotherProducerAgrees(new Life(lab).load(Answer.class, answer()), partitions);
        }

        Channel channel = lab.channel();
        for (int partition = 0; partition < PARTITIONS; partition++) {
            String queue = "lesson04.timeline." + partition;
            Declarations.run(lab, channel, given -> producer.declare(given, queue));
            Declarations.run(lab, channel, given -> producer.declare(given, queue)); // each worker declares it
            oneOfTwoWorkersGetsAll(lab, channel, queue);
        }
        anOldQueueIsReported(lab, producer);
        lab.journal().forgetEvents();
        anotherJvmAgrees(otherJvm, producer);
    }

    /** A queue's arguments cannot change, and this one is from before the fix. */
    private static void anOldQueueIsReported(Sandbox lab, Answer producer) throws Exception {
        String queue = "lesson04.timeline.old";
        Shop.declareQueue(lab.queues().channel(), queue, Map.of());
        lab.journal().forgetEvents();
        Channel channel = lab.channel();
        boolean threw = catchThrowable(() -> {
                    producer.declare(channel, queue);
                    if (lab.journal().events(DECLARE_QUEUE).stream()
                            .anyMatch(event ->
                                    event.method() instanceof AMQP.Queue.Declare declare && declare.getNowait())) {
                        channel.queueDeclarePassive(queue); // the error comes with the next reply
                    }
                })
                != null;
        Lasting.requireNothingRemoved(lab.journal().events());
        require(threw, "%s exists without your arguments, and declare hid that. Let the broker's error out.", queue);
    }

    private static void allStepsGoTo(int partition, Answer producer, String order) {
        for (String step : STEPS) {
            int later = partitionOf(producer, order, step);
            assertThat(later)
                    .withFailMessage(
                            "\"%s placed\" went to partition %d, and then \"%s %s\" to partition %d.%n"
                                    + "One can overtake the other, because there is no order between queues.",
                            order, partition, order, step, later)
                    .isEqualTo(partition);
        }
    }

    private static void theOrdersAreSpread(List<String> day, Map<String, Integer> partitions) {
        List<Integer> chosen = day.stream().map(partitions::get).toList();
        List<Integer> loads = IntStream.range(0, PARTITIONS)
                .mapToObj(partition -> Collections.frequency(chosen, partition))
                .toList();
        assertThat(loads)
                .withFailMessage(
                        "Of the orders from %s to %s, the four partitions got %s.%nThat keeps the order, but some "
                                + "workers are idle while others do the work. Use the whole id, and every partition.",
                        day.get(0), day.get(day.size() - 1), loads)
                .allMatch(load -> load >= day.size() / 10 && load <= day.size() / 2);
    }

    /** It has static fields of its own, and meets the orders in another sequence and at a later step. */
    private static void anotherProducerAgrees(Answer restarted, Map<String, Integer> partitions) {
        for (String order : partitions.keySet().stream().sorted().toList()) {
            assertThat(partitionOf(restarted, order, "shipped"))
                    .withFailMessage(
                            "After a restart, the producer sent the events of %s to another partition.%n"
                                    + "Work the partition out from the order id: a new process remembers nothing.",
                            order)
                    .isEqualTo(partitions.get(order));
        }
    }

    private static void anotherJvmAgrees(Child otherJvm, Answer producer) {
        List<String> here = OtherProducer.ORDERS.stream()
                .map(order -> OtherProducer.PREFIX + partitionOf(producer, order, "placed"))
                .toList();
        List<String> there = otherJvm.awaitSuccess().lines().stream()
                .filter(line -> line.startsWith(OtherProducer.PREFIX))
                .toList();
        assertThat(there)
                .withFailMessage(
                        "A producer in another JVM chose other partitions for ids such as %s.%n"
                                + "Its default charset and its language differ. Use the id as it is, and name the charset if you need bytes.",
                        OtherProducer.ORDERS.get(0))
                .isEqualTo(here);
    }

    /** The workers acknowledge nothing, so each still holds all that it got. */
    private static void oneOfTwoWorkersGetsAll(Sandbox lab, Channel declaring, String queue) throws Exception {
        Channel channel = declaring.getConnection().createChannel();
        for (String worker : List.of("A", "B")) {
            channel.basicConsume(queue, /* autoAck= */ false, worker, (tag, event) -> {}, tag -> {});
        }
        Predicate<Event> delivery = DELIVER.and(event -> event.queue().equals(queue));
        List<String> events = List.of("order-1 placed", "order-1 paid");
        lab.queues().publish("", queue, events);

        assertThat(Wait.upTo(
                        Duration.ofSeconds(10),
                        () -> lab.journal().events(delivery).size() == events.size()))
                .withFailMessage("Two events were sent to %s, and did not both reach a worker.", queue)
                .isTrue();
        for (Event each : lab.journal().events(delivery)) {
            lab.journal()
                    .note(
                            "order-1 paid",
                            "worker " + worker(each) + " holds "
                                    + each.message().name());
        }
        assertThat(lab.journal().events(delivery).stream()
                        .map(TimelineCheck::worker)
                        .distinct())
                .withFailMessage(
                        "Out of order: one worker got \"order-1 paid\" while the other still held \"order-1 placed\".%n"
                                + "They share the queue %s, which deals its messages out to both of its consumers.",
                        queue)
                .hasSize(1);
    }

    private static String worker(Event delivery) {
        return ((AMQP.Basic.Deliver) delivery.method()).getConsumerTag();
    }

    private static int partitionOf(Answer producer, String order, String step) {
        String idFromAMessage = new String(order.getBytes(UTF_8), UTF_8); // an equal text, and never the same object
        int partition;
        try {
            partition = producer.partitionOf(idFromAMessage, step);
        } catch (NumberFormatException e) {
            throw new AssertionError("partitionOf took " + order + " for a number. An order id can be any text.", e);
        } catch (IndexOutOfBoundsException e) {
            throw new AssertionError("The id \"" + order + "\" is too short for partitionOf. It can be any text.", e);
        }
        assertThat(partition)
                .withFailMessage(
                        "\"%s %s\" went to partition %d, and there are only 0 to %d.%s",
                        order,
                        step,
                        partition,
                        PARTITIONS - 1,
                        partition < 0 ? "\nA hash code can be negative, and then so is its remainder." : "")
                .isBetween(0, PARTITIONS - 1);
        return partition;
    }

    private static List<String> orders(IntFunction<String> id) {
        return IntStream.rangeClosed(1, 200).mapToObj(id).toList();
    }
}
