package workshop.durability;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static workshop.durability.Depot.LEFTOVERS;
import static workshop.durability.Depot.parcels;
import static workshop.lab.journal.Kind.BIND;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.RETURN;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ConnectionFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.durability.Depot.Parcel;
import workshop.durability.checking.ListenerWatch;
import workshop.durability.checking.Retries;
import workshop.durability.checking.Sending;
import workshop.durability.checking.SlowPublishes;
import workshop.durability.exercise.Dispatcher;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.answer.LongText;
import workshop.lab.answer.Resends;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;
import workshop.lab.journal.Kind;

@ExerciseCheck
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // several calls, and each may be slow
class DispatcherCheck {
    private static final String UNHEARD =
            "The broker has answered, and dispatch still waits. An ack or a nack may cover many parcels.";
    private static final Predicate<Event> LEFTOVER = PUBLISH.and(DispatcherCheck::isAboutALeftover);

    private static final int MOST_TRIES = 20;

    private final int seed = ThreadLocalRandom.current().nextInt(1_000);
    private final String open = "north" + seed;
    private final String small = "East" + seed;
    /** Its name ends as that of the open region does. */
    private final String missing = "1" + open;

    private Sandbox lab;
    private Depot depot;
    private DispatchFaults faults;

    Class<?> answer() {
        return Dispatcher.class;
    }

    @BeforeEach
    void openTheDepot(Sandbox lab) throws Exception {
        this.lab = lab;
        faults = new DispatchFaults(lab, answer());
        depot = new Depot(lab, answer());
        depot.openRegion(open, 0);
    }

    @Test
    @Order(1)
    void everyParcelEndsInExactlyOnePlace() throws Exception {
        int room = 3 + seed % 5;
        depot.openRegion(small, room);
        Fixtures.declareClassic(lab, LEFTOVERS, 0);
        List<Parcel> parcels = new ArrayList<>(parcels("order ", 11 + seed % 3, open, missing, small));
        // Labels repeat too, within one order and between orders.
        Stream.of(missing, open, missing + ".b", open + "east", "north", "North" + seed)
                .forEach(region -> parcels.add(new Parcel("twins", region, " fragile ")));
        parcels.add(new Parcel("single", open, " fragile "));
        Stream.of(open, missing).forEach(region -> {
            parcels.add(new Parcel(" No Label ", region, ""));
            parcels.add(new Parcel("large", region, LongText.TEXT));
        });

        dispatchWithoutFault(parcels);

        List<String> inOpen = depot.contents(open, parcels);
        List<String> inSmall = depot.contents(small, parcels);
        List<String> found = new ArrayList<>(depot.contents(LEFTOVERS, parcels));
        found.addAll(inOpen);
        found.addAll(inSmall);
        List<String> sent = parcels.stream().map(Parcel::content).toList();
        for (Parcel parcel : parcels) {
            int surplus =
                    Collections.frequency(found, parcel.content()) - Collections.frequency(sent, parcel.content());
            assertThat(surplus)
                    .withFailMessage(() -> "A parcel of " + parcel.content() + " is in no queue.\n" + whyLost(parcel))
                    .isNotNegative();
            assertThat(surplus)
                    .withFailMessage(
                            "A parcel of %s is there twice.%nSend to the leftovers only what no region took. Ids and "
                                    + "labels repeat: only the id and the region together tell parcels apart.",
                            parcel.content())
                    .isZero();
        }
        assertThat(inOpen.size()
                                == parcels.stream()
                                        .filter(each -> each.region().equals(open))
                                        .count()
                        && inOpen.stream().noneMatch(each -> each.contains(missing) || each.contains(small))
                        && inSmall.stream().filter(each -> each.contains(small)).count() == room)
                .withFailMessage("Some parcels are not in their region's queue, though it had room. "
                        + "The routing key is parcel.REGION.")
                .isTrue();

        dispatchARunOfRefusals();
        dispatchWithEarlyAnswers();
        dispatchWhileARegionOpens();

        // The next day, the missing region has a queue and the small one has room again.
        depot.openRegion(missing, 0);
        dispatchWithoutFault(List.of());
        dispatchWithoutFault(parcels("order ", 2, missing, small));
        assertThat(List.of(
                        lab.queues().ready(missing),
                        lab.queues().ready(small),
                        lab.queues().ready(LEFTOVERS)))
                .withFailMessage(
                        "In a later call every region had room, yet not each parcel is in its region's queue, once.%n"
                                + "Keep nothing from one call to the next.")
                .containsExactly(2, 2, 0);
    }

    @Test
    @Order(2)
    void itThrowsIfAParcelHasNowhereToGo() throws Exception {
        assertDoesNotReturn(
                parcels("order ", 1, missing),
                RETURN,
                "The queue of leftovers was gone too, yet dispatch returned without order 1. A leftover can come back as well.");

        lab.journal().forgetEvents();
        Fixtures.declareClassic(lab, LEFTOVERS, 2);
        assertDoesNotReturn(
                parcels("order ", 3, missing),
                NACK,
                "The queue of leftovers refused order 3, yet dispatch returned. A leftover needs its confirm too.");
        Resends.requireNoneAfterItsConfirm(lab.journal().events(DispatcherCheck::isAboutALeftover));
    }

    @Test
    @Order(3)
    void withNoAnswersItFillsItsWindowAndTakesNoTimeoutForAConfirm() throws Exception {
        Fixtures.declareClassic(lab, LEFTOVERS, 0);
        faults.fallSilent(PUBLISH, parcels("order ", 3, open));
        assertThat(lab.journal().events(LEFTOVER))
                .withFailMessage("No answer came for order 1, and dispatch sent it to the leftovers.%n"
                        + "Its region has it too. Only a return or a nack says that the region did not take it.")
                .isEmpty();
        faults.fallSilent(PUBLISH, parcels("order ", 70, open));
        faults.fallSilent(LEFTOVER, parcels("order ", 2, missing));
        faults.fallSilent(LEFTOVER, parcels("order ", 110, missing));
    }

    @Test
    @Order(4)
    void itThrowsIfTheConnectionBreaksOrItIsInterrupted() throws Exception {
        Fixtures.declareClassic(lab, LEFTOVERS, 0);
        faults.cutAt(PUBLISH.of("order 3"), parcels("order ", 3, open));
        faults.cutAt(PUBLISH.of("order 3"), parcels("order ", 70, open));
        faults.cutAt(LEFTOVER, parcels("order ", 1, missing));
        faults.interruptTheWait(parcels("order ", 3, open));
    }

    @Test
    @Order(5)
    void answersComeOnAnotherThreadWhileItPublishes() throws Exception {
        Fixtures.declareClassic(lab, LEFTOVERS, 0);
        dispatchWithAnAnswerDuringAPut();
        lab.journal().forgetEvents();
        assertDispatched(
                lab.factory(),
                400,
                "With 800 parcels, dispatch did not get each to its place.\n"
                        + "Listeners run on the connection's thread, so what holds the parcels must be safe for two threads.");

        List<Kind> late = lab.journal().events(PUBLISH.or(CONFIRM)).stream()
                .dropWhile(event -> !event.isAbout("order 50"))
                .filter(event -> event.message().exchange().equals(Depot.EXCHANGE))
                .map(Event::kind)
                .toList();
        assertThat(Collections.indexOfSubList(late, List.of(PUBLISH, PUBLISH)))
                .withFailMessage("After its first window, dispatch waited for each confirm before the next publish.%n"
                        + "Each ack or nack makes room in the window: forget the parcels that it covers.")
                .isNotNegative();
    }

    /** The first confirm arrives just as the answer records its second parcel. */
    private void dispatchWithAnAnswerDuringAPut() throws Exception {
        CompletableFuture<Sending> call = new CompletableFuture<>();
        lab.network().link().before(CONFIRM, () -> call.join().awaitRest());
        depot.maps().holdAPut(() -> lab.journal().count(PUBLISH) > 0);
        call.complete(depot.dispatch(parcels("order ", 2, open)));
        call.join().finish(UNHEARD);
        depot.maps().holdAPut(() -> false);

        assertThat(depot.maps().shared())
                .withFailMessage(
                        "A listener used a %s while dispatch was adding a parcel to it. That can lose parcels.%n"
                                + "Listeners run on the connection's thread. Use a concurrent map, or one lock around each use.",
                        depot.maps().shared().orElse("map"))
                .isEmpty();
        lab.queues().channel().queuePurge(open);
    }

    /** Two parcels with one routing key wait for their answers, and only the first is returned. */
    private void dispatchWhileARegionOpens() throws Exception {
        String region = "new" + seed;
        Journal journal = lab.journal();
        journal.forgetEvents();
        int returns = journal.count(RETURN);
        Trap opening = lab.network().link().before(PUBLISH.number(2), () -> {
            Wait.upTo(Sending.LIMIT, () -> journal.count(RETURN) > returns);
            assertThatCode(() -> depot.openRegion(region, 0)).doesNotThrowAnyException();
            journal.note("new order 2", "the region gets a queue");
        });
        List<Parcel> parcels = parcels("new order ", 2, region);
        dispatchWithoutFault(parcels);
        opening.awaitStruck();

        List<String> found = new ArrayList<>(depot.contents(LEFTOVERS, parcels));
        found.addAll(depot.contents(region, parcels));
        assertThat(found)
                .withFailMessage(
                        "A region got its queue just before new order 2. The queues should hold each parcel once, and hold %s.%n"
                                + "A return is about one parcel, not its whole region. Find it by its id and its routing key.",
                        found)
                .containsExactlyInAnyOrderElementsOf(
                        parcels.stream().map(Parcel::content).toList());
    }

    private void dispatchWithEarlyAnswers() throws Exception {
        lab.journal().forgetEvents();
        ConnectionFactory slow = lab.factory();
        slow.setMetricsCollector(new SlowPublishes());
        assertDispatched(
                slow,
                1,
                "The broker answered for order 1 before basicPublish had returned, and dispatch missed that.\n"
                        + "Record each parcel before you publish it.");
    }

    /** Each order has one parcel for the open region, and one for the leftovers. */
    private void assertDispatched(ConnectionFactory factory, int orders, String cause) throws Exception {
        Sending call =
                depot.dispatch(factory.newConnection().createChannel(), parcels("order ", orders, missing, open));
        assertThat(call.failure(cause)).withFailMessage(cause).isNull();
        for (String queue : List.of(open, LEFTOVERS)) {
            assertThat(lab.queues().channel().queuePurge(queue).getMessageCount())
                    .withFailMessage(cause)
                    .isEqualTo(orders);
        }
    }

    /** The broker groups its nacks only when it is busy. So the link sends a burst, again until a group has come. */
    private void dispatchARunOfRefusals() throws Exception {
        String full = "full" + seed;
        depot.openRegion(full, 1);
        lab.queues().publish("", full, List.of("an old parcel"));
        List<Parcel> parcels = parcels("late order ", 50, full);
        for (int round = 0; round < 10 && !hasSeenAGroupOfNacks(); round++) {
            lab.journal().forgetEvents();
            dispatchWithoutFault(parcels);
            int leftovers = lab.queues().channel().queuePurge(LEFTOVERS).getMessageCount();
            assertThat(leftovers)
                    .withFailMessage(
                            "A full queue refused 50 parcels, and the leftovers hold %d.%n"
                                    + "A nack with multiple covers each waiting parcel up to and including its number.",
                            leftovers)
                    .isEqualTo(50);
        }
    }

    private boolean hasSeenAGroupOfNacks() {
        return lab.journal().events(NACK.and(event -> event.message().name().startsWith("late"))).stream()
                .collect(groupingBy(Event::method, counting()))
                .values()
                .stream()
                .anyMatch(parcels -> parcels > 1);
    }

    private void dispatchWithoutFault(List<Parcel> parcels) throws Exception {
        ListenerWatch listeners = new ListenerWatch();
        ConnectionFactory factory = lab.factory();
        factory.setTrafficListener(listeners);
        CompletableFuture<Sending> call = new CompletableFuture<>();
        Trap burst = lab.network().before(PUBLISH, () -> call.join().awaitRest()); // a whole window arrives at once
        call.complete(depot.dispatch(factory.newConnection().createChannel(), parcels));
        Throwable failure = call.join().failure(UNHEARD);
        burst.disarm();

        assertThat(listeners.havePublished())
                .withFailMessage(
                        "A listener published a parcel. Listeners run on the connection's own thread, and must%n"
                                + "never wait or publish. Collect the parcels there, and send them from the caller's thread.")
                .isFalse();
        assertThat(failure)
                .withFailMessage("There was room for every parcel, yet dispatch threw %s", failure)
                .isNull();
        assertThat(lab.journal().events(DispatcherCheck::declares))
                .withFailMessage("dispatch declared or bound something. The queues belong to others: declare nothing.")
                .isEmpty();
    }

    private String whyLost(Parcel parcel) {
        List<Event> its = lab.journal().events(event -> event.isAbout(parcel.orderId()));
        if (its.stream()
                .noneMatch(PUBLISH.and(event -> event.message().routingKey().endsWith("." + parcel.region())))) {
            return "It was never published with the routing key parcel." + parcel.region() + ".";
        } else if (parcel.region().equals(small)) {
            return "Its region's queue was full. A full queue answers with a nack, which may cover many parcels.";
        } else if (its.stream().noneMatch(RETURN)) {
            return "Its region has no queue. The answer is then an ack: only a return tells you, if you ask for one.";
        }
        return "Its region has no queue, and the broker returned it. Send each returned parcel to the leftovers.";
    }

    /** It may try again before it throws. */
    private void assertDoesNotReturn(List<Parcel> parcels, Kind refusal, String sentence) throws Exception {
        Journal journal = lab.journal();
        int before = journal.count(refusal);
        Sending call = depot.dispatch(parcels);
        IntSupplier refusals = () -> journal.count(refusal) - before;
        Retries.watch(depot.clock(), refusals, call::isDone, "dispatch sent a refused parcel");
        assertThat(journal.events(refusal.and(DispatcherCheck::isAboutALeftover))
                                .size()
                        > 1 + MOST_TRIES) // the first send may not count
                .withFailMessage("The leftovers do not take a parcel, and dispatch has tried more than 20 times.%n"
                        + "Its caller needs to know. Give up, and throw.")
                .isFalse();
        if (!call.isDone()) {
            lab.network().link().cut();
        }
        assertThat(call.failure(DispatchFaults.CUT_OFF))
                .withFailMessage(sentence)
                .isNotNull();
    }

    private static boolean isAboutALeftover(Event event) {
        return event.message() != null && event.message().routingKey().equals(LEFTOVERS);
    }

    private static boolean declares(Event event) {
        return BIND.test(event)
                || (event.method() instanceof AMQP.Queue.Declare queue && !queue.getPassive())
                || (event.method() instanceof AMQP.Exchange.Declare exchange && !exchange.getPassive());
    }
}
