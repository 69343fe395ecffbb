package workshop.boot.chaos;

import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import workshop.boot.orders.Orders;
import workshop.lab.Fault;
import workshop.lab.Link;
import workshop.lab.Network;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Two processes of each service, their links to RabbitMQ and PostgreSQL, and the ways to make each of them fail. */
final class Deployment {
    static final String QUEUE = "lesson09.payments";

    /** A fault that is made when its turn comes, and how long it lasts. */
    record Trouble(Supplier<Fault> fault, long millis) {}

    final List<Instance> orders;
    final List<Instance> payments;
    private final Sandbox lab;
    private final Network ordersToBroker;
    private final Network paymentsToBroker;
    private final Link ordersToDatabase;
    private final Link paymentsToDatabase;

    Deployment(Sandbox lab) {
        this.lab = lab;
        ordersToBroker = lab.newNetwork();
        paymentsToBroker = lab.newNetwork();
        ordersToDatabase = lab.link(lab.postgres());
        paymentsToDatabase = lab.link(lab.postgres());
        orders = two("Orders", Orders.class, ordersToBroker, ordersToDatabase);
        payments = two("Payments", PaymentsWithOneRetry.class, paymentsToBroker, paymentsToDatabase);
        awaitReady();
        lab.node().saveNewQuorumQueues();
    }

    /** Even and odd rounds hit different instances, and the links in different ways. */
    List<Trouble> troubles(int round) {
        boolean even = round % 2 == 0;
        String ofOrders = "the links of Orders";
        String ofPayments = "the links of Payments";
        return List.of(
                new Trouble(() -> whenAllAreReady(orders.get(round % 2).kill()), 0),
                new Trouble(() -> whenAllAreReady(payments.get(round % 2).kill()), 0),
                new Trouble(() -> Fault.kill(lab.node()), 0),
                new Trouble(
                        () -> whenAllAreReady(even ? Fault.restart(lab.postgres()) : Fault.kill(lab.postgres())), 0),
                new Trouble(
                        () -> even
                                ? Fault.swallowRequests(ofOrders, ordersToBroker)
                                : Fault.swallowReplies(ofOrders, ordersToBroker),
                        500),
                new Trouble(
                        () -> even
                                ? Fault.swallowRequests(ofPayments, paymentsToBroker)
                                : Fault.swallowReplies(ofPayments, paymentsToBroker),
                        500),
                // Long enough for a message to use up its retry, if Payments took this for a failed call.
                new Trouble(
                        () -> whenAllAreReady(
                                even
                                        ? Fault.cut(ofPayments + " to PostgreSQL", paymentsToDatabase)
                                        : Fault.cut(ofOrders + " to PostgreSQL", ordersToDatabase)),
                        2_000));
    }

    void awaitReady() {
        for (Instance instance :
                Stream.concat(orders.stream(), payments.stream()).toList()) {
            if (!Wait.upTo(Duration.ofMinutes(3), Duration.ofMillis(100), instance::isReady)) {
                throw new AssertionError("An instance did not get ready. " + instance);
            }
        }
    }

    /** An instance needs PostgreSQL in order to start. */
    private Fault whenAllAreReady(Fault fault) {
        awaitReady();
        return fault;
    }

    private List<Instance> two(String service, Class<?> main, Network toBroker, Link toDatabase) {
        return Stream.of(" 1", " 2")
                .map(number -> new Instance(lab, service + number, main, toBroker, toDatabase))
                .toList();
    }
}
