package workshop.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Require.refuse;
import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.CONSUME;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.GET;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.REJECT;
import static workshop.lab.journal.Kind.REQUEUE;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.RecoveryDelayHandler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.cluster.exercise.Warehouse;
import workshop.lab.Call;
import workshop.lab.Crashes;
import workshop.lab.ExerciseCheck;
import workshop.lab.Fault;
import workshop.lab.Ledger;
import workshop.lab.Life;
import workshop.lab.Link;
import workshop.lab.Network;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.answer.Clock;
import workshop.lab.answer.DeliveryLimits;
import workshop.lab.answer.Failure;
import workshop.lab.answer.Lasting;
import workshop.lab.answer.LongText;
import workshop.lab.journal.Event;

/** One day in the warehouse, in several parts. They share a test because a new virtual host is slow on a cluster. */
@ExerciseCheck(nodes = 3)
class WarehouseCheck {
    private static final Duration TIME_LIMIT = Duration.ofSeconds(12);
    private static final Duration RETRY_LIMIT = Duration.ofSeconds(30);
    private static final Duration SLOW_PACKING = Duration.ofMillis(1_100);
    /** Long enough for many attempts to reconnect, which the factory puts 10 ms apart. */
    private static final Duration A_WHILE = Duration.ofMillis(200);
    /** One attempt tries every address that the client knows, so this many failures show that one is missing. */
    private static final int MOST_ATTEMPTS = 30;

    interface Answer {
        AutoCloseable start(ConnectionFactory factory, List<Address> nodes, Consumer<String> pack) throws Exception;
    }

    private final String day = "café " + ThreadLocalRandom.current().nextInt(1_000, 10_000);
    private final AtomicInteger attemptsToReconnect = new AtomicInteger();
    private final List<GetResponse> parked = new ArrayList<>();
    private Sandbox lab;
    private Packing packing;
    private int rounds;

    Class<?> answer() {
        return Warehouse.class;
    }

    @Test
    @Timeout(value = 270, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // each step has its own limit
    void packsEveryOrderWhileNodesComeAndGo(Sandbox sandbox) throws Exception {
        lab = sandbox;
        packing = new Packing(lab.journal());
        Orders.declare(lab.queues().channel());
        List<String> backlog = Ledger.ids(day + " order ", 3);
        lab.queues().publish("", Orders.QUEUE, backlog);
        Life life = new Life(lab);
        Network network = life.network();
        packing.pause();

        AutoCloseable warehouse = start(life, 2, packing);

        holdsOneOrderUntilItIsPacked(backlog);
        packsOrdersThatLookAlike();
        LongText.send(lab, "", Orders.QUEUE);
        expect(
                () -> packing.packed.contains(LongText.NAME),
                "An order was a text of 1 MB, and pack did not get it whole");
        parks((day + Packing.DAMAGED).getBytes(UTF_8), "pack threw an IllegalArgumentException");
        parks((day + Packing.GARBLED).getBytes(ISO_8859_1), "A body was not UTF-8");
        packsOrParks(day + Packing.SHAKY, "pack threw once", life.clock());
        failsOverInTheMiddleOfAnOrder(0, network);
        failsOverAgainAsItSubscribes(1, 2, network);
        failsOverInTheMiddleOfAnOrder(1, network);
        failsOverAsATwinIsOnItsWay(2, network);
        outlastsAMomentWithNoNode(network);
        packsOrParks(day + Packing.JAMMED, "pack threw every time", life.clock());
        DeliveryLimits.requireItsTriesCount(lab.journal(), day + Packing.JAMMED);
        for (Failure failure : List.of(Failure.ILLEGAL_STATE, Failure.IO, Failure.NULL_POINTER)) {
            String order = day + " " + failure + Packing.JAMMED;
            packsOrParks(order, "pack threw every time", life.clock());
            DeliveryLimits.requireItsTriesCount(lab.journal(), order);
        }
        staysClosed(warehouse);
        doesNotAckAfterAnError();
        doesNotAckAfterAnInterruptedPause();
        if (lab.journal().count(PUBLISH) > 0) {
            heedsARefusedCopy();
        }
        staysClosedInAnOutage();
        Crashes.atEveryMomentAndInTheRecovery(lab, this::losesNothingInACrash);
        doesNotAckASlowOrder();
    }

    private AutoCloseable start(Life life, int node, Consumer<String> pack) throws Exception {
        return start(life, life.factory(), node, pack);
    }

    private AutoCloseable start(Life life, ConnectionFactory factory, int node, Consumer<String> pack)
            throws Exception {
        Network network = life.network();
        Link left = network.leaveOnly(lab.nodes().get(node));
        factory.setRecoveryDelayHandler(attempt -> {
            attemptsToReconnect.incrementAndGet();
            return life.hasCrashed() ? 300 : 10; // a dead program should cost little
        });
        RecoveryDelayHandler given = factory.getRecoveryDelayHandler();
        Answer answer = life.load(Answer.class, answer());
        List<Address> nodes = node == 2 ? FourNodes.addresses(lab, network) : new ArrayList<>(network.addresses());
        Call<AutoCloseable> call = Call.started(lab, () -> answer.start(factory, nodes, pack));
        lab.closeLater(() -> cleanUp(life, call));
        assertThat(life.await(TIME_LIMIT, call::isDone))
                .withFailMessage(
                        "start did not return within %d s. It must not wait for orders.", TIME_LIMIT.toSeconds())
                .isTrue();
        if (call.thrown() instanceof UnsupportedOperationException) {
            throw new AssertionError("start is not written yet. Its comment says what it must do.", call.thrown());
        }
        assertThat(call.hasReturned())
                .withFailMessage(
                        left.connections() == 0
                                ? "Only node %d was up, and start failed without trying it: %s%n" + FourNodes.ADVICE
                                : "start reached node %d, which was up, and then threw: %s",
                        node + 1,
                        call.thrown())
                .isTrue();
        assertThat(call.result())
                .withFailMessage("start returned null, so nothing can close the warehouse.")
                .isNotNull();
        RecoveryPauses.requireBelow(TIME_LIMIT, factory, given);
        return call.result();
    }

    /** After a crash or a failed check the warehouse may still be packing, or trying to reconnect. */
    private void cleanUp(Life life, Call<AutoCloseable> start) {
        packing.end();
        life.close();
        if (start.hasReturned() && start.result() != null) {
            close(start.result()).endsWithin(Duration.ofSeconds(2));
        }
    }

    private void holdsOneOrderUntilItIsPacked(List<String> backlog) throws Exception {
        expect(() -> !packing.offered.isEmpty(), "Orders waited in " + Orders.QUEUE + ", and pack was never called");
        assertThat(packing.offered.get(0))
                .withFailMessage("pack got '%s', which is not the UTF-8 text of an order.", packing.offered.get(0))
                .isIn(backlog);
        int held = backlog.size() - lab.queues().ready(Orders.QUEUE);
        packing.assertRules(lab.journal().events());
        assertHoldsOne(held);
        packing.resume();
        expect(
                () -> packing.packed.containsAll(backlog),
                "The first order was packed, and the others never came. RabbitMQ waits for its ack");
    }

    /** No ids, two texts with the same hash code, one text twice, and signs that a careless decoder trips over. */
    private void packsOrdersThatLookAlike() throws Exception {
        List<String> orders = List.of(day + " Aa", day + " BB", day + " \uFFFD 张三", " " + day + "\n", "", day + " BB");
        int before = packing.packed.size();
        for (String order : orders) {
            publishWithoutId(order.getBytes(UTF_8));
        }
        String last = day + " last";
        lab.queues().publish("", Orders.QUEUE, List.of(last));
        expect(() -> packing.packed.contains(last), "Orders came without an id, and the order behind them never came");
        assertThat(packing.packed.subList(before, packing.packed.indexOf(last)))
                .withFailMessage(
                        "Nothing failed, so pack should get each order once, and unchanged. Sent: %s. Packed: %s.",
                        orders, packing.packed.subList(before, packing.packed.indexOf(last)))
                .containsExactlyInAnyOrderElementsOf(orders);
    }

    private void parks(byte[] body, String event) throws Exception {
        publishWithoutId(body);
        carriesOn(event + ", and the order behind it never came");
        expect(() -> isParked(body), event + ", and those bytes are not in " + Orders.PARKED);
    }

    /** Trying again and parking are both right, as long as the tries end. Pauses are skipped, and count as time. */
    private void packsOrParks(String order, String event, Clock clock) throws Exception {
        Duration savedBefore = clock.timeSaved();
        clock.skipPausesExactly(packing::hasJustFailedHere);
        lab.queues().publish("", Orders.QUEUE, List.of(order));
        expect(() -> packing.offered.contains(order), "The warehouse stopped taking orders, though its node was up");
        long start = System.nanoTime();
        String otherwise = event + " for " + order + ", and it was neither packed nor parked in time";
        expect(
                RETRY_LIMIT,
                () -> {
                    boolean isSettled = packing.packed.contains(order) || isParked(order.getBytes(UTF_8));
                    assertThat(clock.timeSaved().minus(savedBefore).plusNanos(System.nanoTime() - start))
                            .withFailMessage(
                                    "%s.%nThe limit is %d s, with the pauses between the tries.",
                                    otherwise, RETRY_LIMIT.toSeconds())
                            .isLessThan(RETRY_LIMIT);
                    return isSettled;
                },
                otherwise);
        clock.stopHurrying();
        carriesOn(event + " for " + order + ", and the order behind it never came");
    }

    /** The ack of that order fails, and it comes again. */
    private void failsOverInTheMiddleOfAnOrder(int node, Network network) throws Exception {
        List<String> orders = Ledger.ids(day + " round " + ++rounds + " order ", 2);
        packing.pause();
        lab.queues().publish("", Orders.QUEUE, orders);
        expect(packing::isHoldingAnOrder, "The warehouse stopped taking orders, though its node was up");
        assertHoldsOne(lab.journal().unacked());
        leaveOnly(node, network);
        packing.resume();
        expectOn(node, () -> packing.packed.containsAll(orders));
    }

    private void failsOverAgainAsItSubscribes(int node, int nextNode, Network network) throws Exception {
        Trap trap = network.linkTo(lab.nodes().get(node)).before(CONSUME.or(GET), () -> leaveOnly(nextNode, network));
        leaveOnly(node, network);
        expectOn(node, trap::hasStruck);
        String order = publishAnOrder();
        expectOn(nextNode, () -> packing.packed.contains(order));
    }

    /** The second of two orders with one text is lost on its way. It comes again, and looks like a repeat of the first. */
    private void failsOverAsATwinIsOnItsWay(int node, Network network) throws Exception {
        String twin = day + " twin";
        publishWithoutId(twin.getBytes(UTF_8));
        expect(() -> packing.packed.contains(twin), "The warehouse stopped taking orders, though its node was up");
        network.before(DELIVER.of(twin), () -> leaveOnly(node, network));
        publishWithoutId(twin.getBytes(UTF_8));
        expectOn(node, () -> lab.journal().events(ACK.of(twin)).size() >= 2);
        assertThat(Collections.frequency(packing.packed, twin))
                .withFailMessage(
                        "Two orders had the text %s. The second came again after a failover, and was acked unpacked.%n"
                                + "Neither the text nor the redelivered flag shows that an order was packed before.",
                        twin)
                .isGreaterThanOrEqualTo(2);
    }

    private void outlastsAMomentWithNoNode(Network network) throws Exception {
        Fault outage = Fault.cut("every node", network);
        outage.cause();
        Thread.sleep(A_WHILE.toMillis());
        outage.repair();
        carriesOn("For a moment no node could be reached, and the warehouse never came back");
    }

    /** Each time limit of the answer runs out while pack is at work. It may then give the order back, but not ack it. */
    private void doesNotAckASlowOrder() throws Exception {
        Life life = new Life(lab);
        start(life, 0, packing);
        packing.pause();
        life.clock().shortenWaits(Duration.ofMillis(1), () -> true);
        String order = publishAnOrder();
        assertThat(Wait.upTo(
                        TIME_LIMIT,
                        () -> packing.offered.contains(order)
                                || !lab.journal().events(ACK.or(REJECT)).isEmpty()))
                .withFailMessage("The warehouse started again, and pack never got %s.", order)
                .isTrue();
        if (Wait.upTo(Duration.ofMillis(500), () -> life.clock().skips() > 0)) {
            Wait.upTo(SLOW_PACKING, () -> !lab.journal().events(ACK.of(order)).isEmpty());
        }
        life.clock().stopHurrying();
        packing.assertAcks(lab.journal().events());
    }

    /** It may park the order, try again or stop. */
    private void doesNotAckAfterAnError() throws Exception {
        lab.journal().forgetEvents();
        Life life = new Life(lab);
        AutoCloseable warehouse = start(life, 0, packing);
        String order = day + Packing.FATAL;
        lab.queues().publish("", Orders.QUEUE, List.of(order));
        life.clock().skipPausesExactly(packing::hasJustFailedHere);
        Predicate<Event> reacts = ACK.of(order).or(REJECT.of(order)).or(REQUEUE.of(order));
        boolean reacted =
                Wait.upTo(RETRY_LIMIT, () -> !lab.journal().events(reacts).isEmpty());
        packing.assertAcks(lab.journal().events());
        require(
                reacted,
                "pack threw an Error for %s, and the warehouse still holds it. So no other order comes.",
                order);
        if (lab.journal().events(REJECT.of(order)).stream().anyMatch(Event::isRequeue)) {
            Callable<Boolean> isParked = () -> isParked(order.getBytes(UTF_8));
            Wait.upTo(RETRY_LIMIT, () -> isParked.call() || lab.queues().consumers(Orders.QUEUE) == 0);
            if (isParked.call()) {
                DeliveryLimits.requireItsTriesCount(lab.journal(), order);
            }
        }
        life.clock().stopHurrying();
        endAndEmptyTheQueue(warehouse);
    }

    /** It may then do anything but ack the order. */
    private void doesNotAckAfterAnInterruptedPause() throws Exception {
        lab.journal().forgetEvents();
        Life life = new Life(lab);
        String order = day + " late" + Packing.SHAKY;
        AutoCloseable warehouse = start(life, 0, text -> {
            if (text.equals(order) && !packing.offered.contains(order)) {
                lab.journal().note(order, "the warehouse's next pause is interrupted");
                life.clock().interruptTheNextSleep();
            }
            packing.accept(text);
        });
        lab.queues().publish("", Orders.QUEUE, List.of(order));
        Wait.upTo(TIME_LIMIT, () -> packing.offered.contains(order));
        Wait.upTo(
                Duration.ofSeconds(1),
                () -> !lab.journal()
                        .events(ACK.of(order).or(REJECT.of(order)).or(REQUEUE.of(order)))
                        .isEmpty());
        life.clock().stopHurrying();
        packing.assertAcks(lab.journal().events());
        endAndEmptyTheQueue(warehouse);
    }

    /** Only for a warehouse that parks by publishing a copy. */
    private void heedsARefusedCopy() throws Exception {
        lab.journal().forgetEvents();
        Life life = new Life(lab);
        CompletableFuture<Thread> packer = new CompletableFuture<>();
        AutoCloseable warehouse = start(life, 0, order -> {
            packer.complete(Thread.currentThread());
            throw new IllegalArgumentException("The check sends this order to see it parked");
        });
        Channel operator = lab.factory(lab.node().port()).newConnection().createChannel();
        operator.queueDelete(Orders.PARKED);
        operator.queueDeclare(
                Orders.PARKED,
                /* durable= */ true,
                /* exclusive= */ false,
                /* autoDelete= */ false,
                Map.of("x-queue-type", "classic", "x-max-length", 0, "x-overflow", "reject-publish"));
        lab.journal().fault("the parking queue is full");
        var unused = packer.thenAccept(thread -> FullQueue.holdEachNackUntilItWaits(thread, life.network()));
        String order = publishAnOrder();
        Wait.upTo(
                Duration.ofSeconds(5),
                () -> !lab.journal().events(ACK.or(REJECT).or(REQUEUE)).isEmpty());
        refuse(
                !lab.journal().events(ACK.of(order)).isEmpty()
                        && lab.journal().events(CONFIRM).isEmpty(),
                "The parking queue refused the copy of %s, and the order was acked. It is gone for good.%nLook at the result of the wait for the confirm.",
                order);
        endAndEmptyTheQueue(warehouse);
        operator.queueDelete(Orders.PARKED);
        Orders.declare(operator.getConnection().createChannel());
    }

    private void endAndEmptyTheQueue(AutoCloseable warehouse) throws Exception {
        close(warehouse).endsWithin(TIME_LIMIT);
        Wait.until("the warehouse is gone", () -> lab.queues().consumers(Orders.QUEUE) == 0);
        lab.queues().channel().queuePurge(Orders.QUEUE);
    }

    private void staysClosed(AutoCloseable warehouse) {
        Call<?> closing = close(warehouse);
        expect(closing::isDone, "The warehouse had nothing to pack, and close did not return");
        assertThat(Wait.upTo(Duration.ofSeconds(2), () -> lab.journal().openConnections() == 0))
                .withFailMessage("The warehouse was closed, and its connection is open.")
                .isTrue();
        assertThat(Wait.upTo(A_WHILE, () -> lab.journal().openConnections() > 0))
                .withFailMessage("The warehouse was closed, and then it connected again.")
                .isFalse();
    }

    /** An attempt that is under way may still end, so only many more of them show that close did not work. */
    private void staysClosedInAnOutage() throws Exception {
        lab.journal().forgetEvents();
        Life life = new Life(lab);
        AtomicInteger attempts = new AtomicInteger();
        ConnectionFactory factory = life.factory();
        factory.setSocketConfigurator(factory.getSocketConfigurator().andThen(socket -> attempts.incrementAndGet()));
        AutoCloseable warehouse = start(life, factory, 0, packing);
        life.clock().skipPausesExactly(() -> true);
        attempts.set(0);
        life.network().each(Link::takeDown);
        Wait.upTo(TIME_LIMIT, () -> attempts.get() > 0);

        lab.journal().fault("no node can be reached, and the warehouse is closed");
        expect(close(warehouse)::isDone, "No node was up, and close did not return");

        attempts.set(0);
        boolean goesOn = Wait.upTo(Duration.ofSeconds(1), () -> attempts.get() > 1)
                && Wait.upTo(Duration.ofSeconds(3), () -> attempts.get() > MOST_ATTEMPTS);
        life.clock().stopHurrying();
        assertThat(goesOn)
                .withFailMessage("The warehouse was closed while no node was up, and it still tries to reconnect.\n"
                        + "A connection that is recovering is not open, and must be closed all the same.")
                .isFalse();
    }

    private void losesNothingInACrash(Crashes crashes) throws Exception {
        String order = publishAnOrder();
        crashes.run(life -> {
            start(life, 0, text -> packOrCrash(text, life));
            boolean acked = life.await(TIME_LIMIT, () -> {
                packing.assertRules(lab.journal().events());
                return lab.journal().events(ACK.of(order)).stream().anyMatch(ack -> !ack.isSwallowed());
            });
            assertThat(acked)
                    .withFailMessage(
                            "%s waited as the warehouse started, and was not acked within %d s.",
                            order, TIME_LIMIT.toSeconds())
                    .isTrue();
        });
        assertThat(packing.packed)
                .withFailMessage("The warehouse crashed and started again, and %s was never packed.", order)
                .contains(order);
    }

    private void packOrCrash(String order, Life life) {
        try {
            life.step("before pack");
            packing.accept(order);
            life.step("after pack");
        } catch (AssertionError unwinding) {
            // A crashed program is let go once the verdict is in. It would log this error as a fault of its own.
            if (!life.hasCrashed()) {
                throw unwinding;
            }
        }
    }

    private void carriesOn(String otherwise) throws Exception {
        String order = publishAnOrder();
        expect(() -> packing.packed.contains(order), otherwise);
    }

    private void leaveOnly(int node, Network network) {
        attemptsToReconnect.set(0);
        network.leaveOnly(lab.nodes().get(node));
    }

    private void expectOn(int node, Callable<Boolean> carriedOn) throws Exception {
        expect(
                () -> carriedOn.call() || attemptsToReconnect.get() > MOST_ATTEMPTS,
                "The warehouse lost its node, and did not reconnect and subscribe again on node " + (node + 1));
        assertThat(carriedOn.call())
                .withFailMessage(
                        "The warehouse lost its node, and never tried node %d, which was up.%n"
                                + "Recovery tries only the addresses that were given to newConnection.",
                        node + 1)
                .isTrue();
    }

    private void expect(Callable<Boolean> condition, String otherwise) {
        expect(TIME_LIMIT, condition, otherwise);
    }

    private void expect(Duration limit, Callable<Boolean> condition, String otherwise) {
        boolean cameTrue = Wait.upTo(limit, () -> {
            boolean holds = condition.call();
            packing.assertRules(lab.journal().events());
            return holds;
        });
        assertThat(cameTrue)
                .withFailMessage("%s. The time limit is %d s.", otherwise, limit.toSeconds())
                .isTrue();
    }

    private static void assertHoldsOne(int held) {
        assertThat(held)
                .withFailMessage("The warehouse holds several orders at once. A crash counts as a failed delivery for"
                        + " each,\nso one order that keeps crashing it would get the good ones parked too.\n"
                        + "It needs one consumer with the right prefetch, after a failover too.")
                .isLessThanOrEqualTo(1);
    }

    private boolean isParked(byte[] body) throws Exception {
        for (GetResponse message : lab.queues().drain(Orders.PARKED)) {
            parked.add(message);
            Lasting.requireOfMessage("The parked copy of an order", message.getProps());
            require(
                    message.getProps().getMessageId() != null || hasWhatItCameWith(message.getProps()),
                    "The parked copy of an order has lost a header or a property. Keep those that it came with.");
        }
        return parked.stream().anyMatch(message -> Arrays.equals(message.getBody(), body));
    }

    private static boolean hasWhatItCameWith(AMQP.BasicProperties copy) {
        return "basket 7".equals(copy.getCorrelationId())
                && copy.getHeaders() != null
                && Objects.equals(copy.getHeaders().get("customer"), 42);
    }

    private String publishAnOrder() throws Exception {
        String order = day + " round " + ++rounds + " order";
        lab.queues().publish("", Orders.QUEUE, List.of(order));
        return order;
    }

    private void publishWithoutId(byte[] body) throws Exception {
        var properties = MessageProperties.PERSISTENT_BASIC
                .builder()
                .correlationId("basket 7")
                .headers(Map.of("customer", 42))
                .build();
        lab.queues().channel().basicPublish("", Orders.QUEUE, properties, body);
    }

    private Call<?> close(AutoCloseable warehouse) {
        return Call.started(lab, () -> {
            warehouse.close();
            return true;
        });
    }
}
