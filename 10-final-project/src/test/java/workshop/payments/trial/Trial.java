package workshop.payments.trial;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import workshop.common.Broker;
import workshop.common.Outcome;
import workshop.lab.Link;
import workshop.lab.Network;
import workshop.lab.Sandbox;
import workshop.lab.journal.Journal;
import workshop.lab.journal.Kind;
import workshop.lab.server.Node;
import workshop.payments.shop.Customers;
import workshop.payments.shop.Desk;
import workshop.payments.shop.Entry;
import workshop.payments.shop.Luck;
import workshop.payments.shop.ProviderServer;

/** The shop around one service: it starts instances, places orders, and waits while the rules watch. */
final class Trial {
    private static final Executor A_SECOND_LATER = CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS);

    final Sandbox lab;
    final Journal journal;
    final Random random;
    final Referee referee = new Referee();
    final WireRules wire = new WireRules(referee);

    /** The only node that the service reaches at first, so it leads the queues. The shop uses the first of a cluster. */
    final Node home;

    /** Set by {@link #open}. */
    Desk desk;

    private final Service service;
    private final Customers customers;
    private final ProviderServer provider;
    private final Patience patience = new Patience();
    private final List<Instance> instances = new CopyOnWriteArrayList<>();
    private final Map<Network, Reach> narrowed = new ConcurrentHashMap<>();
    private final Map<String, Runnable> beforeAnswers = new ConcurrentHashMap<>();

    Trial(Sandbox lab, Service service, long seed) throws IOException {
        this.lab = lab;
        this.service = service;
        journal = lab.journal();
        random = new Random(new SplittableRandom(seed).nextLong()); // small seeds begin alike otherwise
        customers = new Customers(seed);
        home = isCluster() ? lab.nodes().get(1 + random.nextInt(2)) : lab.node();
        provider = lab.closeLater(new ProviderServer(0, referee.books, this::entered));
        journal.addListener(new TopologyRules(referee, isCluster())::judge);
        journal.addListener(wire::judge);
        journal.addListener(event -> {
            if (event.kind() != Kind.GET) {
                patience.sawActivity();
            }
        });
    }

    /** Starts the first instance, and opens the shop once the topology is there. */
    void open() throws IOException, InterruptedException {
        awaitReady(start());
        OutcomeRules outcomes = new OutcomeRules(referee);
        desk = lab.closeLater(
                new Desk(Broker.at(lab.url(lab.node().port())), outcomes::judgeReceipt, outcomes::judgeParked));
    }

    /** Does not wait until it is ready. On a cluster, it reaches only {@link #home} until {@link #reachAllNodes}. */
    Instance start() {
        Network network = lab.newNetwork();
        if (isCluster() && home.isRunning()) {
            leaveOnly(home, network);
        }
        instances.add(new Instance("instance " + (instances.size() + 1), service, lab, network, provider.url()));
        return instances.get(instances.size() - 1);
    }

    void awaitReady(Instance instance) throws InterruptedException {
        Supplier<String> complaint = () -> "The service has not asked for orders from " + Desk.ORDERS + ".";
        await(Patience.AT_START, () -> instance.isReady() || instance.hasConnected(), complaint);
        await(instance::isReady, complaint);
    }

    List<Instance> running() {
        return instances.stream().filter(Instance::shouldRun).toList();
    }

    void leaveOnly(Node node, Network network) {
        journal.note("", "only " + node + " can be reached");
        narrowed.put(network, new Reach(network, node));
    }

    void reachAllNodes() {
        narrowed.clear();
        running().forEach(instance -> instance.network().each(Link::restore));
    }

    /** An order that is not placed yet, so that a fault can wait for it. */
    Fate order(Luck luck) {
        return referee.follow(customers.next(luck));
    }

    /** Runs once, when the provider has entered a request for that order and before it answers. */
    void beforeTheAnswerTo(Fate fate, Runnable action) {
        beforeAnswers.put(fate.order.id(), action);
    }

    List<Fate> placeNew(List<Luck> lucks) {
        List<Fate> orders = lucks.stream().map(this::order).toList();
        place(orders);
        return orders;
    }

    /** Returns when RabbitMQ has them all. An order that was placed before gets a new message id. */
    void place(List<Fate> orders) {
        List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
        for (Fate fate : orders) {
            String id = fate.order.id();
            boolean repeat = fate.timesPlaced.incrementAndGet() > 1;
            String flaw = fate.order.flaw().isEmpty() ? "" : "; " + fate.order.flaw();
            journal.note(id, "the shop places " + id + (repeat ? " again, with a new message id" : flaw));
            outcomes.add(send(fate, repeat ? id + "-repeat-" + fate.timesPlaced.get() : id, /* tries= */ 20));
        }
        for (int i = 0; i < orders.size(); i++) {
            Fate fate = orders.get(i);
            Outcome outcome = outcomes.get(i).join();
            if (!outcome.isConfirmed()) {
                throw new AssertionError(Desk.ORDERS + " does not take " + fate.order + ": " + outcome.reason());
            }
            fate.placedAt = Math.min(fate.placedAt, System.nanoTime());
        }
    }

    /** A queue that has no leader may refuse a message. */
    private CompletableFuture<Outcome> send(Fate fate, String messageId, int tries) {
        return desk.place(fate.order, messageId)
                .thenCompose(outcome -> outcome.isConfirmed() || tries == 1 || !referee.stormy
                        ? CompletableFuture.completedFuture(outcome)
                        : CompletableFuture.supplyAsync(() -> messageId, A_SECOND_LATER)
                                .thenCompose(id -> send(fate, id, tries - 1)));
    }

    /** Waits until every order so far has its outcome and is acked. */
    void settle() throws InterruptedException {
        settle(referee.fates());
    }

    void settle(Collection<Fate> orders) throws InterruptedException {
        await(() -> orders.stream().allMatch(Fate::isDone), () -> firstMissing(orders));
    }

    /** Waits for a sign that comes as the service works on that order. */
    void awaitWorkOn(Fate fate, BooleanSupplier sign) throws InterruptedException {
        await(sign, () -> fate.withBooks(fate.whatIsMissing()));
    }

    void await(BooleanSupplier sign, Supplier<String> complaint) throws InterruptedException {
        await(referee.stormy ? Patience.IN_A_STORM : Patience.AT_WORK, sign, complaint);
    }

    /** Fails as soon as a rule is broken or an instance ends by itself, and with the complaint if nothing happens. */
    private void await(Duration limit, BooleanSupplier sign, Supplier<String> complaint) throws InterruptedException {
        for (long began = System.nanoTime(); ; Thread.sleep(5)) {
            boolean done = sign.getAsBoolean();
            referee.throwIfBroken(); // after the sign, since a rule is judged before its event counts
            for (Instance instance : instances) {
                if (!instance.isAlive() && instance.shouldRun()) {
                    instance.throwIfItCouldNotStart();
                    fail(
                            "The service ended by itself, with status " + instance.exitStatus()
                                    + (narrowed.isEmpty() ? "" : ", while only one node could be reached")
                                    + ". It must run until it is asked to stop.\n" + complaint.get(),
                            instance);
                }
            }
            if (done) {
                return;
            } else if (narrowed.values().stream().anyMatch(Reach::triesOneAddressOnly)) {
                fail(
                        "Only one node can be reached, and the service tries the same other address again and again.",
                        newest());
            } else if (patience.isOver(began, limit)) {
                fail(complaint.get(), newest());
            }
        }
    }

    void fail(String cause, Instance instance) {
        lab.journal(); // reads what the service sent last, which may break a rule that says more
        referee.throwIfBroken();
        throw new AssertionError(cause + instance.lastLines().map("\n"::concat).orElse(""));
    }

    Instance newest() {
        return instances.get(instances.size() - 1);
    }

    private boolean isCluster() {
        return lab.nodes().size() > 1;
    }

    private void entered(Entry entry) {
        String orderId = entry.request().orderId();
        journal.note(orderId, entry.toString());
        new ChargeRules(referee).judge(entry);
        Runnable action = beforeAnswers.remove(orderId);
        if (action != null) {
            action.run();
        }
    }

    /** One that the service has seen says more than one that waits behind it. */
    static String firstMissing(Collection<Fate> orders) {
        List<Fate> open = orders.stream().filter(fate -> !fate.isDone()).toList();
        return open.stream()
                .filter(fate -> fate.deliveries.get() > 0)
                .findFirst()
                .or(() -> open.stream().findFirst())
                .map(fate -> fate.withBooks(fate.whatIsMissing()))
                .orElse("");
    }
}
