package workshop.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import workshop.common.Text;
import workshop.durability.exercise.Dispatcher;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@ExerciseCheck
class DispatcherCheck {
    private static final String EXCHANGE = "lesson05.parcels";
    private static final String LEFTOVERS = "lesson05.leftovers";
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    record Parcel(String orderId, String region, String label) {}

    private final int seed = ThreadLocalRandom.current().nextInt(1_000);
    private final String open = "north" + seed;
    private final String small = "east" + seed;
    private final String missing = "moon" + seed;

    void dispatch(Channel channel, List<Parcel> parcels) throws Exception {
        Dispatcher.dispatch(
                channel,
                parcels.stream()
                        .map(p -> new Dispatcher.Parcel(p.orderId(), p.region(), p.label()))
                        .toList());
    }

    @Test
    @Order(1)
    void everyParcelEndsInExactlyOnePlace(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        declareRegion(lab, channel, open, 0);
        declareRegion(lab, channel, small, 3 + seed % 5);
        Fixtures.declareClassic(lab, LEFTOVERS, 0);
        int orders = 8 + seed % 5;
        List<Parcel> parcels = new ArrayList<>(parcels("order ", orders, open, missing, small));
        parcels.addAll(parcels("late order ", 45, small)); // a run of nacks, which the broker sends in groups

        Throwable failure = attempt(lab.channel(), parcels);

        assertThat(failure)
                .withFailMessage("There was room for every parcel, yet dispatch threw %s", failure)
                .isNull();
        Ledger ledger = new Ledger("parcels");
        parcels.forEach(parcel -> ledger.sent(parcel.label()));
        List<String> inOpen = labels(lab, open, parcels);
        List<String> inSmall = labels(lab, small, parcels);
        Stream.of(inOpen, inSmall, labels(lab, LEFTOVERS, parcels)).forEach(ledger::applied);
        String situation = "The region " + open + " has room, the queue of " + small + " fills up, and " + missing
                + " has no queue. " + ledger.report();
        assertThat(ledger.lost())
                .withFailMessage(
                        "%s%nA full queue answers with a nack, which may cover many. "
                                + "With no queue the answer is an ack: only a return tells you.",
                        situation)
                .isEmpty();
        assertThat(ledger.isExact())
                .withFailMessage(
                        "%s%nSend to the leftovers only what no region took. The parcels of one order share an id.",
                        situation)
                .isTrue();
        assertThat(inOpen.size() == orders
                        && inSmall.size() == 3 + seed % 5
                        && inOpen.stream().allMatch(label -> label.endsWith(open))
                        && inSmall.stream().allMatch(label -> label.endsWith(small)))
                .withFailMessage(
                        "Some parcels are not in their region's queue, though it had room. The routing key is parcel.REGION.")
                .isTrue();
    }

    @Test
    @Order(2)
    void itThrowsIfAParcelHasNowhereToGo(Sandbox lab) throws Exception {
        lab.channel().exchangeDeclare(EXCHANGE, BuiltinExchangeType.TOPIC, /* durable= */ true);
        assertThat(attempt(lab.channel(), parcels("order ", 1, missing)))
                .withFailMessage(
                        "The queue of leftovers was gone too, yet dispatch returned. A leftover can come back as well.")
                .isNotNull();

        Fixtures.declareClassic(lab, LEFTOVERS, 2);
        assertThat(attempt(lab.channel(), parcels("order ", 3, missing)))
                .withFailMessage(
                        "The queue of leftovers refused a parcel, yet dispatch returned. A leftover needs its confirm too.")
                .isNotNull();
    }

    @Test
    @Order(3)
    void withNoConfirmsItFillsItsWindowWaitsAndThrowsAtTheCut(Sandbox lab) throws Exception {
        declareRegion(lab, lab.channel(), open, 0);
        SilentBroker broker = new SilentBroker(lab, /* answered= */ 0);
        Call call = start(lab, broker.channel(), parcels("order ", 120, open));

        awaitIdle(call, broker);
        assertThat(broker.unanswered())
                .withFailMessage(
                        "No confirm came, and dispatch published %d parcels. It should go on without waiting "
                                + "for each confirm, and wait once 50 are unconfirmed.",
                        broker.unanswered())
                .isBetween(2, 50);
        broker.cut();

        assertThat(call.failure())
                .withFailMessage("The connection broke before any confirm, yet dispatch returned as if all was well.")
                .isNotNull();
    }

    @Test
    @Order(4)
    void aTimeoutIsNoConfirm(Sandbox lab) throws Exception {
        declareRegion(lab, lab.channel(), open, 0);
        Fixtures.declareClassic(lab, LEFTOVERS, 0);
        timesOut(lab, "the last parcels", parcels("order ", 3, open), /* answered= */ 0);
        timesOut(lab, "a full window", parcels("order ", 120, open), /* answered= */ 0);
        timesOut(lab, "a leftover", parcels("order ", 1, missing), /* answered= */ 1);
    }

    /** The answer may throw, or go on waiting until the connection is cut. */
    private void timesOut(Sandbox lab, String what, List<Parcel> parcels, int answered) throws Exception {
        SilentBroker broker = new SilentBroker(lab, answered);
        Call call = start(lab, broker.impatientChannel(), parcels);
        Wait.upTo(PATIENCE, () -> call.isDone() || (broker.unanswered() > 0 && call.isWaiting()));
        if (broker.hasTimedOut()) {
            awaitIdle(call, broker);
        }
        broker.cut();

        String event = (broker.hasTimedOut() ? "The wait timed out" : "The connection broke") + " with no confirm for ";
        assertThat(call.failure())
                .withFailMessage(
                        "%s%s, yet dispatch returned as if all was well.%n"
                                + "A parcel with no confirm may be in no queue. Let the exception out.",
                        event, what)
                .isNotNull();
        assertThat(broker.unanswered())
                .withFailMessage(
                        "%s%s, and dispatch went on until %d were unconfirmed.%n"
                                + "A timeout makes no room in the window. Let the exception out.",
                        event, what, broker.unanswered())
                .isLessThanOrEqualTo(50);
    }

    /** A call of dispatch on a thread of its own. */
    private record Call(Thread thread, FutureTask<Throwable> result) {
        boolean isDone() {
            return result.isDone();
        }

        boolean isWaiting() {
            Thread.State state = thread.getState();
            return state == Thread.State.WAITING || state == Thread.State.TIMED_WAITING;
        }

        /** For after the cut: what dispatch threw, or null if it returned. */
        Throwable failure() throws Exception {
            assertThat(Wait.upTo(Duration.ofSeconds(15), this::isDone))
                    .withFailMessage(
                            "The connection broke, and dispatch still waits. A closed channel brings no more confirms.")
                    .isTrue();
            return result.get();
        }
    }

    private Call start(Sandbox lab, Channel channel, List<Parcel> parcels) {
        FutureTask<Throwable> result = new FutureTask<>(() -> catchThrowable(() -> dispatch(channel, parcels)));
        Thread thread = new Thread(result);
        thread.setDaemon(true);
        thread.start();
        lab.closeLater(() -> result.cancel(/* mayInterruptIfRunning= */ true));
        return new Call(thread, result);
    }

    /** Idle means seen waiting, with no new publish, several times in a row. After one publish, it gets longer. */
    private static void awaitIdle(Call call, SilentBroker broker) {
        AtomicInteger before = new AtomicInteger();
        AtomicInteger idleLooks = new AtomicInteger();
        Wait.upTo(PATIENCE, () -> {
            int now = broker.unanswered();
            if (before.getAndSet(now) != now || now == 0 || call.thread().getState() == Thread.State.RUNNABLE) {
                idleLooks.set(0);
            }
            return call.isDone() || idleLooks.incrementAndGet() > (now > 1 ? 4 : 40);
        });
    }

    private Throwable attempt(Channel channel, List<Parcel> parcels) {
        return assertTimeoutPreemptively(
                PATIENCE,
                () -> catchThrowable(() -> dispatch(channel, parcels)),
                "The broker has answered, and dispatch still waits. An ack or a nack may cover many parcels.");
    }

    private List<Parcel> parcels(String prefix, int orders, String... regions) {
        return Ledger.ids(prefix + seed + "-", orders).stream()
                .flatMap(id -> Stream.of(regions).map(region -> new Parcel(id, region, id + " → " + region)))
                .toList();
    }

    private static void declareRegion(Sandbox lab, Channel channel, String region, int limit) throws Exception {
        Fixtures.declareClassic(lab, region, limit);
        channel.exchangeDeclare(EXCHANGE, BuiltinExchangeType.TOPIC, /* durable= */ true);
        channel.queueBind(region, EXCHANGE, "parcel." + region + ".#");
    }

    /** Empties the queue, and fails on a message that is not as the exercise describes it. */
    private static List<String> labels(Sandbox lab, String queue, List<Parcel> parcels) throws Exception {
        List<String> labels = new ArrayList<>();
        for (GetResponse message : lab.queues().drain(queue)) {
            String label = Text.show(message.getBody());
            String id = message.getProps().getMessageId();
            assertThat(parcels)
                    .withFailMessage(
                            "%s holds '%s' with the id %s. The body must be the label, and the id the order's.",
                            queue, label, id)
                    .anyMatch(parcel ->
                            parcel.label().equals(label) && parcel.orderId().equals(id));
            assertThat(message.getProps().getDeliveryMode())
                    .withFailMessage("A parcel in %s is not persistent, so a restart would lose it.", queue)
                    .isEqualTo(2);
            labels.add(label);
        }
        return labels;
    }
}
