package workshop.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Require.refuse;
import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.CONNECT;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.OPEN_CHANNEL;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.RETURN;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.cluster.exercise.BatchSender;
import workshop.lab.Call;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Life;
import workshop.lab.Link;
import workshop.lab.Network;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.answer.Clock;
import workshop.lab.answer.FailingPublish;
import workshop.lab.answer.Lasting;
import workshop.lab.answer.LateConfirm;
import workshop.lab.answer.LateConfirm.End;
import workshop.lab.journal.Event;

/** Many calls of send, each with other faults. They share a test because a new virtual host is slow on a cluster. */
@ExerciseCheck(nodes = 3)
class BatchSenderCheck {
    private static final Duration TIME_LIMIT = Duration.ofSeconds(40);

    /** Failures in a row. A try has up to three: one for each node, or for each order. */
    private static final int HOT_LOOP = 300;

    interface Answer {
        void send(ConnectionFactory factory, List<Address> nodes, List<String> orders) throws Exception;
    }

    private final Set<String> arrived = ConcurrentHashMap.newKeySet();
    private final AtomicInteger attemptsToConnect = new AtomicInteger();
    private Sandbox lab;
    private Answer sender;
    private Clock clock;
    private volatile Thread sendingThread;
    private int calls;

    Class<?> answer() {
        return BatchSender.class;
    }

    @Test
    @Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // each call has its own limit
    void returnsOnlyOnceTheQueueHasEveryOrder(Sandbox sandbox) throws Exception {
        lab = sandbox;
        Life life = new Life(lab);
        sender = life.load(Answer.class, answer());
        clock = life.clock();
        FullQueue.setLimit(lab);
        Orders.declare(lab.queues().channel());

        losesTwoNodesAtOrder(15, orders(25));
        losesTwoNodesAtOrder(10, orders(20));
        losesTwoNodesAtOrder(11, orders(11));
        losesTwoNodesAtOrder(2, List.of("Aa", "BB", "aa", " aa\n")); // the first two have the same hash code
        failsOverToTheLastOfFour();
        sendsALongListAndCloses();
        isInterrupted();
        losesAConfirmAndThenTwoNewConnections();
        failsToPublish();
        meetsAQueueThatIsFullForAMoment();
        losesItsQueue();
        findsNoNode();
        isInterruptedInAPause();
        meetsAQueueThatStaysFull();
        waitsInVainForAConfirm();
    }

    /** The second node is lost as the order is sent again. */
    private void losesTwoNodesAtOrder(int number, List<String> orders) throws Exception {
        Network network = newNetwork();
        Predicate<Event> moment = PUBLISH.of(orders.get(number - 1));
        network.before(moment, () -> {
            network.before(moment, () -> network.leaveOnly(lab.nodes().get(2)));
            network.leaveOnly(lab.nodes().get(1));
        });
        deliversDespiteLostConnections(orders, network);
    }

    private void failsOverToTheLastOfFour() throws Exception {
        Network network = newNetwork();
        network.before(PUBLISH, () -> network.leaveOnly(lab.nodes().get(2)));
        List<String> orders = orders(1);
        Call<?> call = send(orders, network, lab.factory(network.link().port()), FourNodes.addresses(lab, network));
        awaitEnd(call, "Its node was lost, the last of four was up");
        require(
                call.hasReturned(),
                "Its node was lost, the last of four was up, and send gave up with: %s%n%s",
                call.thrown(),
                FourNodes.ADVICE);
        assertArrived(orders, "The connection broke", "It was never confirmed, and never sent again.");
    }

    private void isInterruptedInAPause() {
        Network network = newNetwork();
        network.each(Link::takeDown);
        clock.interruptTheNextSleep();
        givesUpInTime(network, attemptsToConnect::get, "No node could be reached, a pause was interrupted");
    }

    private void losesAConfirmAndThenTwoNewConnections() throws Exception {
        Network network = newNetwork();
        network.before(CONFIRM, () -> {
            network.before(CONNECT, () -> network.each(Link::cut));
            network.before(OPEN_CHANNEL, () -> network.each(Link::cut));
            network.leaveOnly(lab.nodes().get(1));
        });
        deliversDespiteLostConnections(orders(12), network);
    }

    private void sendsALongListAndCloses() throws Exception {
        Call<?> empty = send(List.of(), newNetwork());
        awaitEnd(empty, "There was no order");
        empty.passOnFailure();
        Call<?> call = send(orders(107), newNetwork());
        awaitEnd(call, "Nothing was broken");
        call.passOnFailure();
        int stored = lab.queues().channel().queuePurge(Orders.QUEUE).getMessageCount();
        require(stored == 107, "Nothing was broken, and for 107 orders the queue has %d messages.", stored);
        require(
                Wait.upTo(Duration.ofSeconds(5), () -> lab.journal().openConnections() == 0),
                "send returned, and left a connection open. Each call would leak one.");
    }

    private void isInterrupted() {
        Network network = newNetwork();
        List<String> orders = orders(1);
        refuse(
                new LateConfirm(lab, network, clock, PUBLISH)
                        .isOverlooked(
                                End.INTERRUPT,
                                () -> sender.send(
                                        lab.factory(network.link().port()),
                                        new ArrayList<>(network.addresses()),
                                        new ArrayList<>(orders))),
                "The wait for a confirm was interrupted, and send returned as if all was well.\nAn interrupt is not a confirm. Let the exception out.");
        emptyTheQueue();
    }

    private void deliversDespiteLostConnections(List<String> orders, Network network) throws Exception {
        Call<?> call = send(orders, network);
        awaitEnd(call, "Its node was lost, another was up");
        assertThat(call.hasReturned())
                .withFailMessage("Its node was lost, another was up, and send gave up with: %s", call.thrown())
                .isTrue();
        assertThat(lab.journal().events(PUBLISH))
                .withFailMessage(
                        "send was given %d orders, and returned without publishing any.%n"
                                + "Each call starts at its own first order, so keep nothing in a static field.",
                        orders.size())
                .isNotEmpty();
        assertArrived(
                orders,
                "The connection broke",
                "Those were left out, or were in flight: published, never confirmed, and never sent again.");
    }

    /** It refuses the first order, and takes those behind it. Sending again and throwing are both right. */
    private void meetsAQueueThatIsFullForAMoment() throws Exception {
        FullQueue.fill(lab);
        Network network = newNetwork();
        Trap room = network.before(NACK, this::emptyTheQueue);
        network.before(PUBLISH.number(2), () -> Wait.upTo(Duration.ofSeconds(10), room::hasStruck));
        List<String> orders = orders(12);

        Call<?> call = send(orders, network);

        awaitEnd(call, "The queue was full for a moment");
        if (call.hasReturned()) {
            assertArrived(
                    orders,
                    "The queue was full for a moment",
                    "A nack means that the queue did not take the order. Confirm mode tells you. Then send it again,"
                            + " and skip none of those behind it.");
        }
        emptyTheQueue();
    }

    /** Declaring the queue again and throwing are both right. */
    private void losesItsQueue() throws Exception {
        Network network = newNetwork();
        network.before(PUBLISH, () -> {
            network.before(PUBLISH, this::deleteTheQueue);
            network.each(Link::cut);
        });
        skipThePauseAfterEach(() -> lab.journal().count(RETURN));
        List<String> orders = orders(1);

        Call<?> call = send(orders, network);

        awaitEnd(call, "The queue was deleted");
        clock.stopHurrying();
        Orders.declare(lab.queues().channel());
        if (call.hasReturned()) {
            assertArrived(
                    orders,
                    "The queue was deleted",
                    "RabbitMQ confirms an order that no queue takes. Only a return tells you.");
        }
        emptyTheQueue();
    }

    private void failsToPublish() throws Exception {
        Network network = newNetwork();
        ConnectionFactory factory = lab.factory(network.link().port());
        new FailingPublish(lab.journal(), factory).onTheNextConnection();
        List<String> orders = orders(3);
        Call<?> call = send(orders, network, factory);
        awaitEnd(call, "The connection broke inside basicPublish");
        require(
                call.hasReturned(),
                "The connection broke inside basicPublish, and send gave up with: %s",
                call.thrown());
        assertArrived(orders, "basicPublish threw", "An order whose publish throws must be sent again too.");
    }

    private void findsNoNode() {
        Network network = newNetwork();
        network.each(Link::takeDown);
        lab.journal().fault("no node can be reached");
        givesUpInTime(network, attemptsToConnect::get, "No node could be reached");
    }

    private void meetsAQueueThatStaysFull() throws Exception {
        FullQueue.fill(lab);
        givesUpInTime(newNetwork(), () -> lab.journal().count(NACK), "The queue stayed full and refused every order");
        require(
                Wait.upTo(Duration.ofSeconds(5), () -> lab.journal().openConnections() == 0),
                "send threw, and left a connection open. Close it after a failure too.");
    }

    /** The check skips the pause that follows each failure, and counts it toward the time limit. */
    private void givesUpInTime(Network network, IntSupplier failures, String fault) {
        Duration savedBefore = clock.timeSaved();
        skipThePauseAfterEach(failures);
        long start = System.nanoTime();
        Supplier<Duration> taken = () -> clock.timeSaved().minus(savedBefore).plusNanos(System.nanoTime() - start);

        int failuresBefore = failures.getAsInt();
        int skipsBefore = clock.skips();
        BooleanSupplier isHotLoop =
                () -> failures.getAsInt() - failuresBefore > HOT_LOOP && clock.skips() == skipsBefore;
        Call<?> call = send(orders(2), network);
        Wait.upTo(
                TIME_LIMIT,
                () -> call.isDone() || isHotLoop.getAsBoolean() || taken.get().compareTo(TIME_LIMIT) > 0);
        clock.stopHurrying();
        refuse(
                isHotLoop.getAsBoolean(),
                "%s, and send tried again and again, with no pause.%nThat keeps a cluster from recovering.",
                fault);
        assertThat(call.hasReturned())
                .withFailMessage("%s, yet send returned as if all was well.%nWhen it gives up, it must throw.", fault)
                .isFalse();
        assertThat(taken.get())
                .withFailMessage(
                        "%s, and send did not give up within the limit of %d s.%nIts pauses count toward that limit.",
                        fault, TIME_LIMIT.toSeconds())
                .isLessThan(TIME_LIMIT);
    }

    private void skipThePauseAfterEach(IntSupplier failures) {
        AtomicInteger seen = new AtomicInteger(failures.getAsInt());
        clock.skipPausesExactly(() -> {
            int now = failures.getAsInt();
            return isSender() && seen.getAndSet(now) < now;
        });
    }

    /** The queue is still full. Its nack is held back until send stops waiting, and the check hurries that wait. */
    private void waitsInVainForAConfirm() {
        Network network = newNetwork();
        CompletableFuture<Boolean> silenceEnds = new CompletableFuture<>();
        lab.closeLater(() -> silenceEnds.complete(true));
        Trap silence = network.before(NACK, () -> {
            lab.journal().fault("the answer from RabbitMQ is held up");
            silenceEnds.join();
        });
        Duration enough = clock.timeSaved().plus(TIME_LIMIT);
        int skipsBefore = clock.skips();
        clock.shortenWaits(
                Duration.ofMillis(1),
                () -> isSender()
                        && clock.timeSaved().compareTo(enough) <= 0
                        && lab.journal().count(PUBLISH) > 0
                        && !hasMovedOn()
                        && Wait.upTo(Duration.ofSeconds(5), silence::hasSprung));
        List<String> orders = orders(1);

        Call<?> call = send(orders, network);

        boolean stoppedWaiting = Wait.upTo(TIME_LIMIT, () -> call.isDone() || hasMovedOn());
        clock.stopHurrying();
        boolean oneLongWait =
                clock.skips() == skipsBefore + 1 && clock.timeSaved().compareTo(enough) > 0;
        assertThat(stoppedWaiting && !oneLongWait)
                .withFailMessage(
                        "RabbitMQ did not answer, and send waits for its confirm for longer than the limit of %d s.",
                        TIME_LIMIT.toSeconds())
                .isTrue();
        emptyTheQueue();
        silenceEnds.complete(true);
        awaitEnd(call, "RabbitMQ was slow to answer");
        if (call.hasReturned()) {
            assertArrived(orders, "RabbitMQ was slow to answer", "A timeout is not a confirm.");
        }
    }

    /** Whether send has done anything since it published its only order. */
    private boolean hasMovedOn() {
        return lab.journal().events().stream()
                        .filter(Event::isFromClient)
                        .dropWhile(PUBLISH.negate())
                        .count()
                > 1;
    }

    private boolean isSender() {
        return Thread.currentThread().equals(sendingThread);
    }

    private static void awaitEnd(Call<?> call, String fault) {
        assertThat(call.endsWithin(TIME_LIMIT))
                .withFailMessage(
                        "%s, and send neither returned nor threw within the limit of %d s.",
                        fault, TIME_LIMIT.toSeconds())
                .isTrue();
    }

    private void assertArrived(List<String> orders, String fault, String cause) {
        for (Event publish : lab.journal().events(PUBLISH)) {
            var message = publish.message();
            assertThat(message.properties().getMessageId())
                    .withFailMessage(
                            "%s went out with the body '%s'. An order's text must be its id, and in UTF-8 its body.%n"
                                    + "A resend can be a duplicate, and only the same id lets a consumer see that.",
                            message.name(), message.text())
                    .isEqualTo(message.text());
            Lasting.requireOfMessage(message.name(), message.properties());
        }
        emptyTheQueue();
        Ledger ledger = new Ledger("orders");
        ledger.confirmed(orders);
        orders.stream().filter(arrived::contains).forEach(ledger::applied);
        assertThat(ledger.lost())
                .withFailMessage("%s, and send returned. %s%n%s", fault, ledger.report(), cause)
                .isEmpty();
    }

    private Call<?> send(List<String> orders, Network network) {
        return send(orders, network, lab.factory(network.link().port()));
    }

    private Call<?> send(List<String> orders, Network network, ConnectionFactory factory) {
        return send(orders, network, factory, network.addresses());
    }

    private Call<?> send(List<String> orders, Network network, ConnectionFactory factory, List<Address> nodes) {
        factory.setSocketConfigurator(
                factory.getSocketConfigurator().andThen(socket -> attemptsToConnect.incrementAndGet()));
        return Call.started(lab, () -> {
            sendingThread = Thread.currentThread();
            FullQueue.holdEachNackUntilItWaits(sendingThread, network);
            sender.send(factory, new ArrayList<>(nodes), new ArrayList<>(orders));
            return true;
        });
    }

    private List<String> orders(int count) {
        return Ledger.ids("café " + ++calls + " order ", count);
    }

    /** A sender starts on the first node, through which the check changes the queue. The others learn of that later. */
    private Network newNetwork() {
        lab.journal().forgetEvents();
        Network network = lab.newNetwork();
        network.leaveOnly(lab.node());
        return network;
    }

    private void emptyTheQueue() {
        try {
            lab.queues().drain(Orders.QUEUE).forEach(order -> arrived.add(new String(order.getBody(), UTF_8)));
        } catch (IOException | TimeoutException e) {
            throw new IllegalStateException(e);
        }
    }

    private void deleteTheQueue() {
        lab.management().deleteQueue(lab.vhost(), Orders.QUEUE);
        Wait.until("the queue is gone", () -> lab.management().getQueue(lab.vhost(), Orders.QUEUE) == null);
        lab.journal().fault("the queue is deleted");
    }
}
