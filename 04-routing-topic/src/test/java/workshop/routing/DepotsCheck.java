package workshop.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.http.client.domain.ExchangeInfo;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.routing.exercise.Depots;

@ExerciseCheck
class DepotsCheck {
    private static final List<String> LIMITS =
            List.of("x-message-ttl", "x-expires", "x-max-length", "x-max-length-bytes");
    private static final String WILDCARDS = "In a pattern, * stands for exactly one word, and # for zero or more.";

    interface Answer {
        void declare(Channel channel, List<String> regions) throws IOException;
    }

    Answer answer() {
        return Depots::declare;
    }

    @Test
    void everyScanReachesThoseWhoWantItOrElseSupportAndTheArchive(Sandbox lab) throws Exception {
        int number = new Random().nextInt(10, 100);
        List<String> places = List.of("north" + number, "south" + number, "west" + number); // the last has no depot
        List<String> regions = places.subList(0, 2);
        List<String> earlyKeys = keys(places.get(0));
        List<String> lateKeys = Stream.concat(
                        keys(places.get(1)).stream(), Stream.of("", "parcel.loaded." + places.get(2)))
                .toList();
        List<String> keys = Stream.concat(earlyKeys.stream(), lateKeys.stream()).toList();

        declare(lab, regions.subList(0, 1));
        expectLastingExchanges(lab);
        expectLastingQueues(lab, regions.subList(0, 1));
        publish(lab, earlyKeys);
        int waiting = waiting(lab, regions.get(0));
        declare(lab, regions);
        expectLastingQueues(lab, regions);
        assertThat(waiting(lab, regions.get(0)))
                .withFailMessage("A second call of declare lost scans that were waiting.%n"
                        + "Delete and purge nothing: to declare what already exists does no harm.")
                .isGreaterThanOrEqualTo(waiting);
        publish(lab, lateKeys);

        Predicate<String> wanted = key -> key.matches("\\w+\\.(lost|damaged)(\\..*)?");
        expect(
                lab,
                Depots.CLAIMS,
                keys,
                wanted,
                "It wants each key whose second word is \"lost\" or \"damaged\". " + WILDCARDS);
        for (String region : regions) {
            Predicate<String> own = key -> key.matches("parcel\\.\\w+\\." + region + "(\\..*)?");
            String wish = "It wants each key whose first word is \"parcel\" and whose third is \"" + region + "\". ";
            expect(lab, Depots.depot(region), keys, own, wish + WILDCARDS);
            wanted = wanted.or(own);
        }
        for (String team : List.of(Depots.SUPPORT, Depots.ARCHIVE)) {
            expect(
                    lab,
                    team,
                    keys,
                    wanted.negate(),
                    "It wants just the scans that match no binding. They go to the alternate exchange, if there is one,"
                            + " which must pass on every key.");
        }
    }

    private static List<String> keys(String region) {
        return Stream.of(
                        "parcel.loaded.%s",
                        "parcel.sorted.%s.dock.7",
                        "parcel.lost.%s",
                        "parcel.%s",
                        "parcel.sent.to.%s",
                        "parcels.loaded.%s",
                        "big.parcel.loaded.%s",
                        "pallet.loaded.%s",
                        "pallet.lost.%s.dock.2",
                        "pallet.damaged.%s.wet",
                        "crate.damaged.%s",
                        "%s.lost",
                        "%s.damaged",
                        "lost.found.%s",
                        "damaged.found.%s",
                        "pallet.found.%s.lost",
                        "pallet.mended.%s.damaged")
                .map(key -> key.formatted(region))
                .toList();
    }

    private void declare(Sandbox lab, List<String> regions) throws Exception {
        try {
            answer().declare(lab.channel(), regions);
        } catch (UnsupportedOperationException e) {
            throw new AssertionError("declare is not written yet. Its comment says what must hold.", e);
        } catch (IOException e) {
            if (e.getCause() instanceof ShutdownSignalException signal) {
                throw new AssertionError(explain(signal), e);
            }
            throw e;
        }
    }

    private static String explain(ShutdownSignalException signal) {
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
            return "RabbitMQ refused: " + close.getReplyText()
                    + "\nDeclare each queue and exchange before you bind it, and with the same settings at every call.";
        }
        return signal.toString().contains("transient_nonexcl_queues")
                ? "RabbitMQ refused a queue that is neither durable nor exclusive. These queues must be durable."
                : "RabbitMQ refused: " + signal.getMessage();
    }

    private static void expectLastingExchanges(Sandbox lab) {
        List<ExchangeInfo> exchanges = lab.management().getExchanges(lab.vhost());
        assertThat(exchanges)
                .withFailMessage("The scanners find no topic exchange called %s.", Depots.EXCHANGE)
                .anyMatch(exchange -> exchange.getName().equals(Depots.EXCHANGE)
                        && exchange.getType().equals("topic"));
        for (ExchangeInfo exchange : exchanges) {
            assertThat(exchange.isDurable())
                    .withFailMessage(
                            "A restart of the broker would delete the exchange %s. Make it durable.",
                            exchange.getName())
                    .isTrue();
            assertThat(exchange.isAutoDelete())
                    .withFailMessage(
                            "The exchange %s is auto-delete, so it goes when its last binding is removed.%n"
                                    + "Later scans then reach no queue. Declare it with autoDelete false.",
                            exchange.getName())
                    .isFalse();
        }
    }

    private static void expectLastingQueues(Sandbox lab, List<String> regions) {
        List<QueueInfo> queues = lab.management().getQueues(lab.vhost());
        for (String name : queueNames(regions)) {
            QueueInfo queue = queues.stream()
                    .filter(each -> each.getName().equals(name))
                    .findAny()
                    .orElseThrow(() -> new AssertionError("There is no queue " + name + ". Declare it, and bind it."));
            assertThat(queue.isExclusive() || queue.isAutoDelete())
                    .withFailMessage(
                            "%s is exclusive or auto-delete, so no scan waits there while its team is away.", name)
                    .isFalse();
            Map<String, Object> arguments = queue.getArguments();
            assertThat(arguments.keySet())
                    .withFailMessage(
                            "%s has the arguments %s.%nSuch a limit loses scans while nobody consumes.",
                            name, arguments)
                    .doesNotContainAnyElementsOf(LIMITS);
        }
    }

    private static List<String> queueNames(List<String> regions) {
        return Stream.concat(
                        Stream.of(Depots.CLAIMS, Depots.SUPPORT, Depots.ARCHIVE),
                        regions.stream().map(Depots::depot))
                .toList();
    }

    private static int waiting(Sandbox lab, String region) throws Exception {
        int count = 0;
        for (String queue : queueNames(List.of(region))) {
            count += lab.queues().ready(queue);
        }
        return count;
    }

    private static void publish(Sandbox lab, List<String> keys) throws Exception {
        Channel channel = lab.channel();
        channel.confirmSelect();
        for (String key : keys) {
            channel.basicPublish(Depots.EXCHANGE, key, MessageProperties.TEXT_PLAIN, ("'" + key + "'").getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie(10_000);
    }

    private static void expect(Sandbox lab, String queue, List<String> keys, Predicate<String> wants, String wish)
            throws Exception {
        List<String> got = lab.queues().drainTexts(queue);
        List<String> wanted =
                keys.stream().filter(wants).map(key -> "'" + key + "'").toList();
        List<String> missed =
                wanted.stream().filter(key -> !got.contains(key)).limit(3).toList();
        List<String> unwanted =
                got.stream().filter(key -> !wanted.contains(key)).limit(3).toList();
        assertThat(missed)
                .withFailMessage("%s missed scans, such as %s.%n%s", queue, String.join(", ", missed), wish)
                .isEmpty();
        assertThat(unwanted)
                .withFailMessage(
                        "%s got scans that are not for it, such as %s.%n%s", queue, String.join(", ", unwanted), wish)
                .isEmpty();
    }
}
