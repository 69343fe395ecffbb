package workshop.deadletter;

import static workshop.deadletter.Fixtures.DEAD;
import static workshop.deadletter.Fixtures.PATIENCE;
import static workshop.deadletter.Fixtures.declareDeadLettering;
import static workshop.deadletter.PackingTable.NO_CONFIRM_FOR_A_COPY;
import static workshop.deadletter.PackingTable.NO_ROOM_FOR_A_COPY;
import static workshop.deadletter.PackingTable.ORDERS;
import static workshop.deadletter.PackingTable.OUT_OF_STACK;
import static workshop.deadletter.PackingTable.POISON;
import static workshop.deadletter.PackingTable.WITHOUT_ID;
import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.common.Subscription;
import workshop.deadletter.exercise.Packer;
import workshop.lab.ExerciseCheck;
import workshop.lab.Life;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.answer.Clock;
import workshop.lab.answer.Failure;
import workshop.lab.answer.Lasting;
import workshop.lab.answer.LongText;
import workshop.lab.answer.Prefetch;
import workshop.lab.answer.Program;
import workshop.lab.answer.SlowWork;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;

@ExerciseCheck
class PackerCheck {
    private static final String QUEUE = "lesson06.packing";

    // The starter states both limits. The time has a margin for a busy machine.
    private static final int MOST_TRIES = 100;
    private static final Duration TIME_FOR_AN_ORDER = Duration.ofSeconds(15);

    interface Answer {
        Subscription consume(Channel channel, String queue, Consumer<String> pack) throws Exception;
    }

    private final List<String> dead = new ArrayList<>();
    private final Map<String, AMQP.BasicProperties> deadProperties = new HashMap<>();
    private Sandbox lab;
    private PackingTable table;
    private Channel channel;

    private Answer packer;

    Class<?> answer() {
        return Packer.class;
    }

    @Test
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aHiccupIsRetriedAndPoisonIsDeadLettered(Sandbox sandbox) throws Exception {
        lab = sandbox;
        Program program = new Program(answer());
        packer = program.behind(Answer.class);
        declareDeadLettering(lab.queues().channel(), QUEUE, Map.of());
        for (String order : ORDERS) {
            String id = WITHOUT_ID.contains(order) ? null : order;
            Fixtures.send(lab.queues().channel(), QUEUE, propertiesOf(id), order);
        }
        Fixtures.rejectNext(lab.queues().channel(), QUEUE, /* requeue= */ true); // as if a packer had crashed on it
        Fixtures.awaitReady(lab, QUEUE, ORDERS.size());
        channel = lab.factory().newConnection("the packer").createChannel();
        table = lab.closeLater(new PackingTable(lab));

        Subscription subscription = packer.consume(channel, QUEUE, table::pack);

        while (!unfinished().isEmpty()) {
            awaitOneMoreOrder();
        }
        Wait.upTo(
                PATIENCE,
                () -> !channel.isOpen()
                        || lab.journal().unacked() + lab.queues().ready(QUEUE) == 0);
        requireNoHarmSoFar();
        require(lab.journal().unacked() == 0, "An order was packed and never acked, so it would be packed again.");
        require(subscription != null, "consume returned null, so nothing can stop the packer.");
        require(
                Prefetch.of(lab.journal().events()) > 0,
                "The packer has no prefetch, so it holds every order, and one crash marks them all as redelivered.");
        for (int customers = 2; customers <= 3; customers++) { // a count for each text would add their failures up
            anEqualOrderIsPackedToo(customers);
        }
        anEmptyOrderIsPacked();
        thePoisonComesAgain();
        program.clock().skipPausesExactly(() -> true); // the first orders have shown that its pauses are short enough
        anOrderFromADelayQueueGetsASecondTry();
        aLongOrderIsPacked();
        for (Failure failure : Failure.exceptions()) {
            poisonIsDeadLettered(failure, program.clock());
        }
        eachHiccupGetsASecondTry();
        program.clock().stopHurrying();
        anErrorIsNotAckedAndDoesNotLoop();
        anInterruptedPauseIsNoSuccess();
        boolean sendsCopies = lab.journal().count(PUBLISH) > 0;
        aSlowOrderIsNotTakenForPacked();
        if (sendsCopies) {
            QueueRules.byName(lab)
                    .values()
                    .forEach(queue -> Lasting.queue(queue).requireKeepsItsMessages());
            aTimeoutIsNoConfirm();
            aRefusedCopyIsHeeded();
        }
    }

    private static AMQP.BasicProperties.Builder propertiesOf(String id) {
        return Fixtures.properties()
                .deliveryMode(2)
                .messageId(id)
                .correlationId("basket 7")
                .headers(Map.of("customer", 42));
    }

    private void awaitOneMoreOrder() throws Exception {
        List<String> before = unfinished();
        boolean progress = Wait.upTo(TIME_FOR_AN_ORDER, () -> {
            requireNoHarmSoFar();
            return !unfinished().equals(before);
        });
        if (!progress) {
            requirePackedOrdersAreAcked();
            throw new AssertionError(stuck(before.get(0)));
        }
    }

    private void requirePackedOrdersAreAcked() {
        for (String order : table.packed) {
            require(
                    !lab.journal().events(ACK.of(order)).isEmpty(),
                    order + " was packed and never acked, so it takes up the prefetch, and would be packed again.");
        }
    }

    private String stuck(String order) {
        return table.tries(order) > 1
                ? "After 10 seconds " + order + " had been tried " + table.tries(order)
                        + " times, and was not dead-lettered.\n"
                        + "A pause between tries is fine, but the tries must end within that time."
                : "After 10 seconds " + order + " was neither packed nor dead-lettered.\n"
                        + "Each delivery needs an ack or a reject, or it stays with the packer for ever.";
    }

    private void requireNoHarmSoFar() throws Exception {
        table.requireEveryAckIsSafe();
        require(
                channel.isOpen(),
                "The channel closed, so nothing more is packed.\n"
                        + "Settle each delivery exactly once, and let no exception out of the callback.");
        collectDeadLetters();
        ORDERS.forEach(this::requireNoHarmTo);
    }

    private void collectDeadLetters() throws Exception {
        for (GetResponse letter : lab.queues().drain(DEAD)) {
            String text = Fixtures.text(letter);
            require(
                    text.equals(letter.getProps().getMessageId()) || WITHOUT_ID.contains(text),
                    "The dead letter " + text + " does not have the body and the id that the order was sent with.");
            require(
                    Integer.valueOf(2).equals(letter.getProps().getDeliveryMode()),
                    "The copy of " + text + " is not persistent, so a restart of the broker would lose it.");
            require(
                    !ORDERS.contains(text)
                            || ("basket 7".equals(letter.getProps().getCorrelationId())
                                    && Objects.equals(
                                            letter.getProps().getHeaders().get("customer"), 42)),
                    "The copy of " + text + " has lost a header or a property. Add yours to those that it came with.");
            dead.add(text);
            deadProperties.put(text, letter.getProps());
        }
    }

    private void requireNoLoop(String order) {
        require(
                table.tries(order) <= MOST_TRIES,
                order + " can never be packed, and was tried over " + MOST_TRIES + " times.\n"
                        + "A requeued message returns to the head of the queue, and a classic queue sets no limit.");
    }

    private void requireNoHarmTo(String order) {
        requireNoLoop(order);
        require(Collections.frequency(table.packed, order) < 2, order + " was packed twice, though nothing crashed.");
        require(Collections.frequency(dead, order) < 2, order + " was dead-lettered twice.");
        if (dead.contains(order)) {
            require(!table.packed.contains(order), order + " was packed, and dead-lettered too.");
            require(
                    table.tries(order) > 0,
                    order + " was dead-lettered without a try.\n"
                            + "A crash marks an order as redelivered too, so look at the mark only after pack fails.");
            require(
                    POISON.contains(order),
                    order
                            + " failed only once, and was dead-lettered. Each order needs a second chance, whatever the exception.\n"
                            + "If you count tries, count them for each order, also for one that has no id.");
        }
    }

    /** It fails once, so it comes again, and then looks like a repeat of an order that is packed. */
    private void anEqualOrderIsPackedToo(int customers) throws Exception {
        String text = ORDERS.get(0);
        String id = "the same as " + text + ", for customer " + customers;
        table.failOnce(text);
        Fixtures.send(lab.queues().channel(), QUEUE, propertiesOf(id), text);
        Wait.upTo(
                TIME_FOR_AN_ORDER,
                () -> !channel.isOpen()
                        || lab.queues().ready(DEAD) > 0
                        || lab.journal().events(ACK.of(id)).size()
                                > lab.journal().events(CONFIRM.of(id)).size());
        int times = Collections.frequency(table.packed, text);
        require(
                times == customers,
                customers + " customers each ordered \"" + text + "\", and the last order failed once. Times packed: "
                        + times + ".\nAn equal text does not make it a repeat. Give each order its own tries.");
    }

    private void anEmptyOrderIsPacked() throws Exception {
        lab.queues().publish("", QUEUE, List.of(""));
        Wait.upTo(
                TIME_FOR_AN_ORDER,
                () -> !channel.isOpen()
                        || lab.queues().ready(DEAD) > 0
                        || !lab.journal().events(ACK.of("")).isEmpty());
        require(table.packed.contains(""), "An order with an empty text was not packed. Give each order to pack.");
    }

    private void anOrderFromADelayQueueGetsASecondTry() throws Exception {
        String order = "the delayed order";
        Map<String, Object> death = Map.of("queue", "lesson06.delay", "reason", "expired", "count", 1L);
        table.failOnce(order, Failure.ILLEGAL_STATE);
        Fixtures.send(
                lab.queues().channel(), QUEUE, propertiesOf(order).headers(Map.of("x-death", List.of(death))), order);
        Wait.upTo(
                TIME_FOR_AN_ORDER,
                () -> !channel.isOpen() || lab.queues().ready(DEAD) > 0 || table.packed.contains(order));
        require(
                table.packed.contains(order),
                "An order came from a delay queue, with an x-death header. It failed once, and was not packed.");
    }

    private void aLongOrderIsPacked() throws Exception {
        LongText.send(lab, "", QUEUE);
        Wait.upTo(TIME_FOR_AN_ORDER, () -> {
            table.requireEveryAckIsSafe();
            return !channel.isOpen() || lab.queues().ready(DEAD) > 0 || table.packed.contains(LongText.NAME);
        });
        require(
                table.packed.contains(LongText.NAME),
                "An order was a text of 1 MB. It failed once, and was not packed.");
    }

    /** More failures than one order may have, so that one count for all orders shows. A slow packer gets fewer. */
    private void eachHiccupGetsASecondTry() throws Exception {
        long enough = System.nanoTime() + Duration.ofSeconds(3).toNanos();
        for (int sent = 0; sent <= MOST_TRIES && System.nanoTime() - enough < 0; ) {
            List<String> orders = new ArrayList<>();
            for (Failure failure : Failure.exceptions()) {
                String order = "small order " + ++sent;
                table.failOnce(order, failure);
                orders.add(order);
            }
            lab.queues().publish("", QUEUE, orders);
            Wait.upTo(
                    TIME_FOR_AN_ORDER.multipliedBy(2),
                    Duration.ofMillis(1),
                    () -> table.packed.containsAll(orders)
                            || !channel.isOpen()
                            || lab.queues().ready(DEAD) > 0);
            collectDeadLetters();
            for (String order : orders) {
                requireNoHarmTo(order);
            }
            require(table.packed.containsAll(orders), "Of %s, each failed once, and not all were packed.", orders);
        }
    }

    private void aSlowOrderIsNotTakenForPacked() throws Exception {
        String queue = QUEUE + ".slow";
        declareDeadLettering(lab.queues().channel(), queue, Map.of());
        Life life = new Life(lab);
        SlowWork.requireNoAck(lab, life.clock(), work -> {
            life.load(Answer.class, answer()).consume(life.channel(), queue, order -> work.run());
            lab.queues().publish("", queue, List.of(SlowWork.MESSAGE));
        });
        life.crash("later");
        lab.journal().forgetEvents();
    }

    private void poisonIsDeadLettered(Failure failure, Clock clock) throws Exception {
        Duration before = clock.timeSaved();
        String order = "the order with " + failure;
        table.failAlways(order, failure);
        lab.queues().publish("", QUEUE, List.of(order));
        awaitDeadLetter(order);
        Duration pauses = clock.timeSaved().minus(before);
        require(
                pauses.toMillis() <= 10_000,
                "The pauses for one order add up to %d ms. Its tries must end within 10 seconds.",
                pauses.toMillis());
    }

    private void awaitDeadLetter(String order) {
        boolean ended = Wait.upTo(TIME_FOR_AN_ORDER, () -> {
            collectDeadLetters();
            table.requireEveryAckIsSafe();
            requireNoLoop(order);
            return !channel.isOpen() || dead.contains(order);
        });
        require(ended && channel.isOpen(), stuck(order));
    }

    /** The packer may then do anything but ack the order. */
    private void anInterruptedPauseIsNoSuccess() throws Exception {
        String queue = QUEUE + ".stopping";
        String order = PackingTable.INTERRUPTED;
        declareDeadLettering(lab.queues().channel(), queue, Map.of());
        lab.queues().publish("", queue, List.of(order));
        Life life = new Life(lab);
        life.load(Answer.class, answer()).consume(life.channel(), queue, text -> {
            if (table.tries(order) == 0) {
                lab.journal().note(order, "the packer's next pause is interrupted");
                life.clock().interruptTheNextSleep();
            }
            table.pack(text);
        });
        Wait.upTo(
                Duration.ofSeconds(2),
                () -> !lab.journal()
                        .events(ACK.or(REJECT).or(Kind.REQUEUE).and(event -> event.isAbout(order)))
                        .isEmpty());
        table.requireEveryAckIsSafe();
        life.crash("later");
    }

    /** A person has moved it back. What the packer remembers of the first time must not skip it, or let it loop. */
    private void thePoisonComesAgain() throws Exception {
        String order = POISON.get(0);
        table.forgetTries(order);
        dead.remove(order);
        Fixtures.send(lab.queues().channel(), QUEUE, deadProperties.get(order).builder(), order);
        awaitDeadLetter(order);
        require(
                table.tries(order) > 0,
                order + " was moved back from the dead letters, and got no new try. Its fault may have been mended.");
    }

    /** The packer may dead-letter the order, or stop and close its channel. */
    private void anErrorIsNotAckedAndDoesNotLoop() throws Exception {
        lab.queues().publish("", QUEUE, List.of(OUT_OF_STACK));
        boolean ended = Wait.upTo(TIME_FOR_AN_ORDER, () -> {
            boolean stopped = !channel.isOpen();
            collectDeadLetters();
            table.requireEveryAckIsSafe();
            requireNoLoop(OUT_OF_STACK);
            return stopped || dead.contains(OUT_OF_STACK);
        });
        require(ended, stuck(OUT_OF_STACK));
    }

    /** Only for a packer that retries by publishing a copy. */
    private void aTimeoutIsNoConfirm() throws Exception {
        String queue = QUEUE + ".silent";
        declareDeadLettering(lab.queues().channel(), queue, Map.of());
        lab.queues().publish("", queue, List.of(NO_CONFIRM_FOR_A_COPY));
        Life life = new Life(lab);
        Link link = life.network().link();
        Trap silence = link.before(PUBLISH, link::swallowReplies);
        life.clock().shortenWaits(Duration.ofMillis(1), () -> true);
        life.load(Answer.class, answer()).consume(life.channel(), queue, table::pack);
        Wait.upTo(PATIENCE, () -> silence.hasStruck() || table.packed.contains(NO_CONFIRM_FOR_A_COPY));
        long since = silence.struckAt().map(Event::number).orElse(0L);
        Predicate<Event> movesOn = ACK.or(REJECT).or(CLOSE_CHANNEL).and(event -> event.number() > since);
        Wait.upTo(Duration.ofSeconds(2), () -> !lab.journal().events(movesOn).isEmpty());
        table.requireEveryAckIsSafe();
        life.clock().stopHurrying();
        link.takeDown();
    }

    /** For the same packers. */
    private void aRefusedCopyIsHeeded() throws Exception {
        String queue = QUEUE + ".busy";
        declareDeadLettering(lab.queues().channel(), queue, Map.of());
        lab.queues().publish("", queue, List.of(NO_ROOM_FOR_A_COPY));
        lab.network().before(PUBLISH.of(NO_ROOM_FOR_A_COPY), () -> {
            lab.queues().policy("full", ".*", Map.of("max-length", 0, "overflow", "reject-publish"));
            lab.journal().fault("the queues are full");
        });

        packer.consume(lab.factory().newConnection("the packer").createChannel(), queue, table::pack);

        Wait.upTo(
                PATIENCE,
                () -> table.packed.contains(NO_ROOM_FOR_A_COPY)
                        || (lab.journal().count(NACK) > 0 && lab.journal().unacked() == 0));
        table.requireEveryAckIsSafe();
    }

    private List<String> unfinished() {
        return ORDERS.stream()
                .filter(order -> !table.packed.contains(order) && !dead.contains(order))
                .toList();
    }
}
