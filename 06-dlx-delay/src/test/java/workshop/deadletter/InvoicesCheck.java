package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;
import static workshop.deadletter.Fixtures.PATIENCE;
import static workshop.deadletter.Fixtures.rejectNext;
import static workshop.deadletter.exercise.Invoices.EXCHANGE;
import static workshop.deadletter.exercise.Invoices.PARKED;
import static workshop.deadletter.exercise.Invoices.WAITING;
import static workshop.deadletter.exercise.Invoices.WORK;

import com.rabbitmq.client.Channel;
import com.rabbitmq.http.client.domain.ExchangeInfo;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import workshop.deadletter.exercise.Invoices;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Sends messages along every path. What would take a restart or hours to show is read from the broker's settings. */
@ExerciseCheck
class InvoicesCheck {
    private final Random random = new Random();
    private final Duration delay = Duration.ofMillis(random.nextInt(11, 30));
    private final int deliveryLimit = random.nextInt(1, 4);

    interface Answer {
        void declare(Channel channel, Duration delay, int deliveryLimit) throws Exception;
    }

    Answer answer() {
        return Invoices::declare;
    }

    @Test
    void invoicesAreRoutedRetriedAndParked(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        try {
            answer().declare(channel, delay, deliveryLimit);
        } catch (UnsupportedOperationException e) {
            fail("Invoices.declare is not written yet. Its comment lists what must hold.");
        }
        checkExchanges(lab);
        checkQueues(lab);
        checkRouting(lab);

        String otherTeam = channel.queueDeclare().getQueue();
        channel.queueBind(otherTeam, EXCHANGE, "#");
        lab.queues().publish("", WAITING, List.of("retry"));
        awaitIn(lab, WORK, "A message in " + WAITING + " expired");
        rejectNext(channel, WORK, /* requeue= */ false);
        awaitIn(lab, PARKED, "A worker rejected a message");

        assertThat(lab.queues().drainTexts(PARKED))
                .withFailMessage("A retry must reach only %s, and a rejected message only %s.", WORK, PARKED)
                .containsExactly("retry");
        assertThat(lab.queues().ready(WORK) + lab.queues().ready(WAITING))
                .withFailMessage("A rejected message was parked, and sent round again too. It must only be parked.")
                .isZero();
        assertThat(channel.messageCount(otherTeam))
                .withFailMessage(
                        "Another team's queue got a retry or a parked message, so it would bill twice.%n"
                                + "Do not dead-letter through %s, to which anyone may bind.",
                        EXCHANGE)
                .isZero();
    }

    private static void checkExchanges(Sandbox lab) {
        List<ExchangeInfo> exchanges = lab.management().getExchanges(lab.vhost());
        assertThat(exchanges)
                .withFailMessage("There is no topic exchange %s.", EXCHANGE)
                .anyMatch(each ->
                        each.getName().equals(EXCHANGE) && each.getType().equals("topic"));
        for (ExchangeInfo exchange : exchanges) {
            assertThat(exchange.isDurable() && !exchange.isAutoDelete())
                    .withFailMessage(
                            "The exchange %s can disappear with its bindings. It must be durable, and not auto-delete.",
                            exchange.getName())
                    .isTrue();
        }
    }

    private void checkQueues(Sandbox lab) {
        Map<String, QueueInfo> queues = new HashMap<>();
        lab.management().getQueues(lab.vhost()).forEach(queue -> queues.put(queue.getName(), queue));
        for (String name : List.of(WORK, WAITING, PARKED)) {
            QueueInfo queue = queues.get(name);
            require(queue != null, "There is no queue " + name + ".");
            require(queue.getType().equals("quorum"), name + " is not a quorum queue: it needs an x-queue-type.");
            require(!has(queue, "x-expires"), name + " has x-expires, which deletes the queue with its messages.");
            require(
                    name.equals(WAITING) || !has(queue, "x-message-ttl"),
                    name + " has a TTL, so invoices would leave it when nobody has dealt with them.");
            require(
                    !(has(queue, "x-max-length") || has(queue, "x-max-length-bytes")) || refusesWhenFull(queue),
                    name + " would push out its oldest message when it is full.");
        }
        for (QueueInfo queue : List.of(queues.get(WORK), queues.get(WAITING))) {
            require(
                    has(queue, "x-dead-letter-exchange"),
                    queue.getName() + " has no dead-letter exchange, so it drops the messages that it gives up on.");
            require(
                    "at-least-once".equals(queue.getArguments().get("x-dead-letter-strategy"))
                            && refusesWhenFull(queue),
                    queue.getName() + " can lose a dead letter on its way. At-least-once dead-lettering needs both "
                            + "x-dead-letter-strategy and x-overflow.");
        }
        require(
                number(queues.get(WAITING), "x-message-ttl") == delay.toMillis(),
                "The delay is " + delay.toMillis() + " ms, and " + WAITING + " has " + ttlOf(queues.get(WAITING))
                        + ".");
        require(
                number(queues.get(WORK), "x-delivery-limit") == deliveryLimit,
                "The delivery limit is " + deliveryLimit + ", and " + WORK + " has " + limitOf(queues.get(WORK)) + ".");
        require(
                number(queues.get(PARKED), "x-delivery-limit") < 0,
                PARKED + " has " + limitOf(queues.get(PARKED))
                        + ". Each look at a message counts, and then it is gone.");
    }

    private static String ttlOf(QueueInfo queue) {
        Object ttl = queue.getArguments().get("x-message-ttl");
        return ttl == null ? "no x-message-ttl" : "a TTL of " + ttl + " ms";
    }

    private static String limitOf(QueueInfo queue) {
        Object limit = queue.getArguments().get("x-delivery-limit");
        return limit == null ? "the default delivery limit of 20" : "a delivery limit of " + limit;
    }

    private void checkRouting(Sandbox lab) throws Exception {
        String word = "r" + random.nextInt(1_000);
        List<String> wanted = List.of("invoice." + word, "invoice." + word + ".urgent." + word);
        for (String key : List.of("receipt." + word, word + ".invoice", "invoices." + word)) {
            lab.queues().publish(EXCHANGE, key, List.of(key));
        }
        for (String key : wanted) {
            lab.queues().publish(EXCHANGE, key, List.of(key));
        }
        List<String> arrived = lab.queues().drainTexts(WORK);
        assertThat(arrived)
                .withFailMessage(
                        "The keys %s must reach %s, each once, and no others. These did: %s.%n"
                                + "In a binding, * stands for exactly one word, and # for any number of words.",
                        wanted, WORK, arrived)
                .containsExactlyInAnyOrderElementsOf(wanted);
    }

    private static void awaitIn(Sandbox lab, String queue, String event) {
        require(
                Wait.upTo(PATIENCE, () -> lab.queues().ready(queue) > 0),
                event + ", and it did not reach " + queue + ".\nA dead letter keeps its old routing key unless "
                        + "x-dead-letter-routing-key gives it one, and the dead-letter exchange must route that key.");
    }

    private static boolean has(QueueInfo queue, String argument) {
        return queue.getArguments().containsKey(argument);
    }

    private static boolean refusesWhenFull(QueueInfo queue) {
        return "reject-publish".equals(queue.getArguments().get("x-overflow"));
    }

    private static long number(QueueInfo queue, String argument) {
        return queue.getArguments().get(argument) instanceof Number value ? value.longValue() : Long.MAX_VALUE;
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError(otherwise);
        }
    }
}
