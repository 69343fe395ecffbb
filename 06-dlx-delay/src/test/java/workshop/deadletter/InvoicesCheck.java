package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.fail;
import static workshop.deadletter.Fixtures.PATIENCE;
import static workshop.deadletter.Fixtures.rejectNext;
import static workshop.deadletter.QueueRules.hasNoRoute;
import static workshop.deadletter.QueueRules.limitOf;
import static workshop.deadletter.QueueRules.number;
import static workshop.deadletter.exercise.Invoices.EXCHANGE;
import static workshop.deadletter.exercise.Invoices.PARKED;
import static workshop.deadletter.exercise.Invoices.WAITING;
import static workshop.deadletter.exercise.Invoices.WORK;
import static workshop.lab.Require.require;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.http.client.domain.ExchangeInfo;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import workshop.deadletter.exercise.Invoices;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Lasting;
import workshop.lab.journal.Kind;

/** Sends messages along every path. What would take a restart or hours to show is read from the broker's settings. */
@ExerciseCheck
class InvoicesCheck {
    private static final List<String> QUEUES = List.of(WORK, WAITING, PARKED);
    private static final String KEY_RULE = "\nA dead letter keeps its old routing key unless x-dead-letter-routing-key"
            + " gives it one, and the dead-letter exchange must route that key.";

    private final Random random = new Random();
    /** Too many milliseconds for an int. */
    private final Duration delay = Duration.ofDays(60).plusMillis(random.nextInt(1, 1_000));

    private final int deliveryLimit = random.nextInt(11, 20);

    interface Answer {
        void declare(Channel channel, Duration delay, int deliveryLimit) throws Exception;
    }

    Answer answer() {
        return Invoices::declare;
    }

    @Test
    void invoicesAreRoutedRetriedAndParked(Sandbox lab) throws Exception {
        try {
            declare(lab, delay, deliveryLimit);
        } catch (UnsupportedOperationException e) {
            fail("Invoices.declare is not written yet. Its comment lists what must hold.");
        }
        checkExchanges(lab);
        checkQueues(lab);
        checkRouting(lab);

        checkRetryingAndParking(lab);
        checkARestart(lab);
        checkOtherSettings(lab, delay, 0);
        checkOtherSettings(lab, delay, 1_000);
        checkOtherSettings(lab, Duration.ofMillis(7), deliveryLimit);
        for (String queue : List.of(WORK, PARKED)) {
            QueueRules.requireAnOldOneIsReported(lab, queue, () -> declare(lab, delay, deliveryLimit));
        }
    }

    private void declare(Sandbox lab, Duration ttl, int limit) throws Exception {
        Channel channel = lab.factory().newConnection("the program").createChannel();
        answer().declare(channel, ttl, limit);
        channel.abort(); // waits until the broker has done all that was sent with no-wait
    }

    private static void checkRetryingAndParking(Sandbox lab) throws Exception {
        Channel worker = lab.factory().newConnection("a worker").createChannel();
        lab.queues().publish(EXCHANGE, "invoice.eu.urgent", List.of("invoice 1"));
        String otherTeam = worker.queueDeclare().getQueue();
        worker.queueBind(otherTeam, EXCHANGE, "#");
        rejectAndSeeItParked("invoice 1", "invoice.eu.urgent", worker, lab);

        // Of two TTLs the lower wins, so the check need not sit through the delay.
        Fixtures.send(worker, WAITING, Fixtures.properties().expiration("1"), "invoice 2");
        Wait.upTo(
                PATIENCE,
                () -> lab.queues().ready(WORK) + lab.queues().ready(PARKED) > 0 || hasNoRoute(lab, WAITING, WAITING));
        require(lab.queues().ready(PARKED) == 0, "invoice 2 expired in " + WAITING + ", and was parked, not retried.");
        require(lab.queues().ready(WORK) > 0, "invoice 2 expired, and did not reach " + WORK + "." + KEY_RULE);
        Object retryKey =
                QueueRules.byName(lab).get(WAITING).getArguments().getOrDefault("x-dead-letter-routing-key", WAITING);
        rejectAndSeeItParked("invoice 2", retryKey.toString(), worker, lab);

        require(
                worker.messageCount(otherTeam) == 0,
                "Another team's queue got a retry or a parked message, so it would bill twice.\n"
                        + "Do not dead-letter through " + EXCHANGE + ", to which anyone may bind.");
    }

    private static void rejectAndSeeItParked(String invoice, String key, Channel worker, Sandbox lab) throws Exception {
        rejectNext(worker, WORK, /* requeue= */ false);
        Wait.upTo(
                PATIENCE,
                () -> lab.queues().ready(PARKED) + lab.queues().ready(WAITING) > 0 || hasNoRoute(lab, WORK, key));
        require(
                lab.queues().ready(WORK) + lab.queues().ready(WAITING) == 0,
                "A worker rejected " + invoice + ", and it went round again. It must only be parked.");
        require(
                lab.queues().drainTexts(PARKED).equals(List.of(invoice)),
                "A worker rejected " + invoice + ", and it did not reach " + PARKED + " once." + KEY_RULE);
    }

    private void checkARestart(Sandbox lab) throws Exception {
        for (String queue : QUEUES) {
            lab.queues().publish("", queue, List.of("invoice 3"));
        }
        Channel otherTeam = lab.factory().newConnection("another team").createChannel();
        String receipts = otherTeam.queueDeclare().getQueue();
        otherTeam.queueBind(receipts, EXCHANGE, "receipt");
        declare(lab, delay, deliveryLimit);
        lab.queues().publish(EXCHANGE, "receipt", List.of("receipt 1"));
        require(
                otherTeam.messageCount(receipts) == 1,
                "declare ran again, and another team lost its binding. Do not delete " + EXCHANGE + ".");
        boolean threw = catchThrowable(() -> declare(lab, delay.plusMinutes(1), deliveryLimit)) != null;
        for (String queue : QUEUES) {
            require(lab.queues().ready(queue) == 1, "declare ran again, as at a restart, and emptied " + queue + ".");
        }
        require(threw, WAITING + " exists with another delay, and declare hid that. Let the broker's error out.");
        Lasting.requireNothingRemoved(lab.journal().events());
    }

    /** The broker refuses other settings for a queue, but the journal shows what was asked for. */
    private void checkOtherSettings(Sandbox lab, Duration ttl, int limit) {
        lab.journal().forgetEvents();
        Throwable unused = catchThrowable(() -> declare(lab, ttl, limit));
        require(
                asksFor(lab, WORK, "x-delivery-limit", limit),
                "The delivery limit is " + limit + ", and " + WORK + " got another."
                        + (limit == 0 ? " 0 parks a message that is handed back once." : ""));
        require(
                asksFor(lab, WAITING, "x-message-ttl", ttl.toMillis()),
                "The delay is " + ttl.toMillis() + " ms, and " + WAITING + " got another TTL.");
    }

    /** Whether each declaration of the queue has this value. */
    private static boolean asksFor(Sandbox lab, String queue, String argument, long value) {
        return lab
                .journal()
                .events(Kind.DECLARE_QUEUE.and(event -> event.queue().equals(queue)))
                .stream()
                .map(event -> (AMQP.Queue.Declare) event.method())
                .allMatch(declare -> declare.getPassive()
                        || (declare.getArguments() != null
                                && declare.getArguments().get(argument) instanceof Number asked
                                && asked.longValue() == value));
    }

    private static void checkExchanges(Sandbox lab) {
        List<ExchangeInfo> exchanges = lab.management().getExchanges(lab.vhost());
        assertThat(exchanges)
                .withFailMessage("There is no topic exchange %s.", EXCHANGE)
                .anyMatch(each ->
                        each.getName().equals(EXCHANGE) && each.getType().equals("topic"));
        for (ExchangeInfo exchange : exchanges) {
            require(
                    !(exchange.getName().equals(EXCHANGE) && exchange.isInternal()),
                    EXCHANGE + " is internal, so nobody may publish to it.");
        }
        Lasting.requireOfExchanges(lab.journal().events());
    }

    private void checkQueues(Sandbox lab) {
        Map<String, QueueInfo> queues = QueueRules.byName(lab);
        for (String name : QUEUES) {
            QueueInfo queue = queues.get(name);
            require(queue != null, "There is no queue " + name + ".");
            require(queue.getType().equals("quorum"), name + " is not a quorum queue: it needs an x-queue-type.");
            if (name.equals(WAITING)) {
                Lasting.queue(queue).requireKeepsItsMessages();
            } else {
                QueueRules.requireWaitsForItsConsumer(queue);
            }
        }
        Lasting.queue(queues.get(WORK)).requireSafeDeadLetters();
        Lasting.queue(queues.get(WAITING)).requireSafeDeadLetters();
        QueueRules.requireTtl(queues.get(WAITING), delay);
        require(
                number(queues.get(WORK), "x-delivery-limit") == deliveryLimit,
                "The delivery limit is " + deliveryLimit + ", and " + WORK + " has " + limitOf(queues.get(WORK)) + ".");
        require(
                number(queues.get(PARKED), "x-delivery-limit") < 0,
                PARKED + " has " + limitOf(queues.get(PARKED))
                        + ". Each look at a message counts, and then it is gone. Turn the limit off.");
    }

    private void checkRouting(Sandbox lab) throws Exception {
        String word = "r" + random.nextInt(1_000);
        List<String> wanted =
                List.of("invoice." + word, "invoice.eu." + word, "invoice", "invoice" + ".eu".repeat(6) + "." + word);
        for (String key :
                List.of("receipt." + word, word + ".invoice.eu", word + ".invoice", "invoices." + word, WORK)) {
            lab.queues().publish(EXCHANGE, key, List.of(key));
        }
        for (String key : wanted) {
            lab.queues().publish(EXCHANGE, key, List.of(key));
        }
        List<String> arrived = lab.queues().drainTexts(WORK);
        String rule = ".\nIn a binding, * stands for exactly one word, and # for any number of words, or none.";
        for (String key : wanted) {
            require(arrived.contains(key), "A message with the key '" + key + "' did not reach " + WORK + rule);
        }
        for (String key : arrived) {
            require(
                    wanted.contains(key),
                    "A message with the key '" + key + "' is no invoice, and reached " + WORK + rule);
        }
        require(
                lab.queues().ready(WAITING) + lab.queues().ready(PARKED) == 0,
                "A message from " + EXCHANGE + " went straight to the delay queue or the parking queue.");
    }
}
