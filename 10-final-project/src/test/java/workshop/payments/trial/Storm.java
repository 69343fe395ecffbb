package workshop.payments.trial;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.payments.shop.Luck.GOOD;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import workshop.lab.Fault;
import workshop.lab.Link;
import workshop.lab.Network;
import workshop.lab.Trap;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;
import workshop.lab.server.Node;
import workshop.payments.shop.Luck;

/** Stage 6: a stop, a cut, each fault once on two instances, and a stop. The seed chooses the sequence and the moments. */
record Storm(Trial trial) {
    private enum Trouble {
        KILL_THE_SERVICE,
        CUT,
        LOSE_REQUESTS,
        LOSE_REPLIES,
        LEAVE_ONE_NODE,
        KILL_A_NODE
    }

    private static final int GOOD_ORDERS = 5;
    private static final int FAULT_MILLIS = 200;
    private static final int QUIET_MILLIS = 400;

    void play() throws Exception {
        trial.referee.stormy = true;
        trial.settle(trial.placeNew(List.of(GOOD)));
        stopWhileAnOrderWaits();
        startAnInstance();
        cutOffAnOrder();
        startAnInstance();
        List<Trouble> schedule = new ArrayList<>(List.of(Trouble.values()));
        Collections.shuffle(schedule, trial.random);
        for (Trouble trouble : schedule) {
            trial.settle(
                    switch (trouble) {
                        case KILL_THE_SERVICE -> killAnInstance();
                        case CUT -> breakANetwork(Fault::cut);
                        case LOSE_REQUESTS -> breakANetwork(Fault::swallowRequests);
                        case LOSE_REPLIES -> breakANetwork(Fault::swallowReplies);
                        case LEAVE_ONE_NODE -> leaveOneNode();
                        case KILL_A_NODE -> placeOrdersAnd(instance -> trial.home.kill());
                    });
            trial.reachAllNodes();
        }
        trial.settle();
        awaitEndOfSetUp(); // one instance may have done all the work, while the other still connects
        new Stop(trial).play();
    }

    private void stopWhileAnOrderWaits() throws IOException, InterruptedException {
        Fate waiting = trial.placeNew(List.of(Luck.DOWN)).get(0);
        new Stop(trial).play();
        if (waiting.parked && waiting.tries().size() < Referee.FEWEST_TRIES) {
            trial.referee.fail(
                    waiting,
                    waiting.order
                            + " was parked at the stop. An order that waits for a retry must stay in RabbitMQ, for the next start.");
        }
    }

    /** With one instance, the order returns to the process that has begun it, and that may take it for a repeat. */
    private void cutOffAnOrder() throws InterruptedException {
        Fate order = trial.order(GOOD);
        Network network = trial.newest().network();
        trial.wire.expectNoTwin(order);
        network.before(PUBLISH.and(publish -> trial.referee.isFor(order, publish)), () -> network.each(Link::cut));
        trial.place(List.of(order));
        trial.settle();
    }

    private List<Fate> killAnInstance() throws InterruptedException {
        List<Fate> orders = placeOrdersAnd(Instance::kill);
        startAnInstance();
        return orders;
    }

    /** A service may fail on a fault during its start. It may have many consumers, so the first does not end the start. */
    private void startAnInstance() throws InterruptedException {
        trial.awaitReady(trial.start());
        trial.reachAllNodes();
        trial.settle();
        awaitEndOfSetUp();
    }

    private void awaitEndOfSetUp() throws InterruptedException {
        long before;
        long giveUp = System.nanoTime() + Patience.AT_WORK.toNanos(); // a service that polls may never be quiet
        do {
            before = stepsOfSettingUp();
            Thread.sleep((long) (QUIET_MILLIS * Patience.overload()));
        } while (stepsOfSettingUp() > before && System.nanoTime() - giveUp < 0);
    }

    private long stepsOfSettingUp() {
        return Stream.of(Kind.CONNECT, Kind.OPEN_CHANNEL, Kind.PREFETCH, Kind.CONSUME, Kind.CONFIRM_MODE)
                .mapToLong(trial.journal::count)
                .sum();
    }

    private List<Fate> breakANetwork(BiFunction<String, Network, Fault> kind) throws InterruptedException {
        AtomicReference<Fault> fault = new AtomicReference<>();
        List<Fate> orders = placeOrdersAnd(instance -> {
            fault.set(kind.apply("the network", instance.network()));
            fault.get().cause();
        });
        Thread.sleep(FAULT_MILLIS);
        fault.get().repair();
        return orders;
    }

    /** Never the node on which the service began, so a service that returns only to that one is found out. */
    private List<Fate> leaveOneNode() throws InterruptedException {
        List<Node> others = new ArrayList<>(trial.lab.nodes());
        others.remove(trial.home);
        Node left = others.get(trial.random.nextInt(others.size()));
        return placeOrdersAnd(any -> trial.running().forEach(instance -> trial.leaveOnly(left, instance.network())));
    }

    /** Causes the fault at a moment on the wire, to the instance that is at work then. Returns the good orders. */
    private List<Fate> placeOrdersAnd(Consumer<Instance> fault) throws InterruptedException {
        Kind kind = List.of(DELIVER, PUBLISH, CONFIRM, ACK).get(trial.random.nextInt(4));
        Predicate<Event> reached = kind.number(1 + trial.random.nextInt(GOOD_ORDERS - 1));
        AtomicBoolean taken = new AtomicBoolean();
        Predicate<Event> moment = reached.and(event -> !taken.getAndSet(true));
        List<Trap> traps = trial.running().stream()
                .map(instance -> instance.network().before(moment, () -> fault.accept(instance)))
                .toList();

        List<Fate> good =
                Stream.generate(() -> trial.order(GOOD)).limit(GOOD_ORDERS).toList();
        List<Fate> orders = new ArrayList<>(good);
        orders.add(good.get(0)); // a repeat
        Stream.of(Luck.values())
                .filter(luck -> luck != Luck.SILENT && trial.random.nextBoolean())
                .forEach(luck -> orders.add(trial.order(luck)));
        Collections.shuffle(orders, trial.random);
        trial.place(orders);
        trial.await(() -> traps.stream().anyMatch(Trap::hasStruck), () -> Trial.firstMissing(orders));
        traps.forEach(Trap::disarm);
        return good;
    }
}
