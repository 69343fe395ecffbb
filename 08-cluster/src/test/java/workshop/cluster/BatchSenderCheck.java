package workshop.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.CONNECT;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.OPEN_CHANNEL;
import static workshop.lab.journal.Kind.PUBLISH;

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
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.cluster.exercise.BatchSender;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Life;
import workshop.lab.Link;
import workshop.lab.Network;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.journal.Event;

/** Many calls of send, each with other faults. They share a test because a new virtual host is slow on a cluster. */
@ExerciseCheck(nodes = 3)
class BatchSenderCheck {
    private static final Duration TIME_LIMIT = Duration.ofSeconds(40);
    /** A little longer than the starter waits for its confirms. */
    private static final Duration SILENCE = Duration.ofSeconds(11);

    interface Answer {
        void send(ConnectionFactory factory, List<Address> nodes, List<String> orders) throws Exception;
    }

    private final Set<String> arrived = ConcurrentHashMap.newKeySet();
    private Sandbox lab;
    private Answer sender;
    private int calls;

    Class<?> answer() {
        return BatchSender.class;
    }

    @Test
    @Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD) // each call has its own limit
    void returnsOnlyOnceTheQueueHasEveryOrder(Sandbox sandbox) throws Exception {
        lab = sandbox;
        sender = newProgram();
        FullQueue.setLimit(lab);
        Orders.declare(lab.queues().channel());

        losesTwoNodesAtOrder(15, orders(25));
        losesTwoNodesAtOrder(10, orders(20));
        losesTwoNodesAtOrder(11, orders(11));
        losesTwoNodesAtOrder(2, List.of("Aa", "BB", "aa")); // the first two have the same hash code
        losesAConfirmAndThenTwoNewConnections();
        meetsAQueueThatIsFullForAMoment();
        losesItsQueue();
        meetsFaultsThatLast();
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

    private void losesAConfirmAndThenTwoNewConnections() throws Exception {
        Network network = newNetwork();
        network.before(CONFIRM, () -> {
            network.before(CONNECT, () -> network.each(Link::cut));
            network.before(OPEN_CHANNEL, () -> network.each(Link::cut));
            network.leaveOnly(lab.nodes().get(1));
        });
        deliversDespiteLostConnections(orders(12), network);
    }

    private void deliversDespiteLostConnections(List<String> orders, Network network) throws Exception {
        Call<?> call = send(sender, orders, network);
        awaitEnd(call, "Its node was lost, another was up");
        assertThat(call.hasReturned())
                .withFailMessage("Its node was lost, another was up, and send gave up with: %s", call.thrown())
                .isTrue();
        assertArrived(
                orders,
                "The connection broke",
                "Those were in flight: published, never confirmed, and never sent again.");
    }

    /** Sending again and throwing are both right. */
    private void meetsAQueueThatIsFullForAMoment() throws Exception {
        FullQueue.fill(lab);
        Network network = newNetwork();
        network.before(NACK, this::emptyTheQueue);
        List<String> orders = orders(12);

        Call<?> call = send(sender, orders, network);

        awaitEnd(call, "The queue was full for a moment");
        if (call.hasReturned()) {
            assertArrived(
                    orders,
                    "The queue was full for a moment",
                    "A nack means that the queue did not take the order. Only confirm mode tells you.");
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
        List<String> orders = orders(1);

        Call<?> call = send(sender, orders, network);

        awaitEnd(call, "The queue was deleted");
        Orders.declare(lab.queues().channel());
        if (call.hasReturned()) {
            assertArrived(
                    orders,
                    "The queue was deleted",
                    "RabbitMQ confirms an order that no queue takes. Only a return tells you.");
        }
        emptyTheQueue();
    }

    /** An answer may take many seconds to give up, so three programs meet their faults at the same time. */
    private void meetsFaultsThatLast() throws Exception {
        FullQueue.fill(lab);
        Network down = newNetwork();
        down.each(Link::takeDown);
        Network silent = newNetwork();
        CompletableFuture<Boolean> silenceEnds = new CompletableFuture<>();
        lab.closeLater(() -> silenceEnds.complete(true));
        silent.before(NACK, silenceEnds::join);
        List<String> refusedOrders = orders(2);
        List<String> unansweredOrders = orders(2);

        Call<?> cutOff = send(newProgram(), orders(2), down);
        Call<?> refused = send(newProgram(), refusedOrders, newNetwork());
        Call<?> unanswered = send(newProgram(), unansweredOrders, silent);

        Wait.upTo(SILENCE, () -> unanswered.hasEnded() || cutOff.hasReturned() || refused.hasReturned());
        assertThrows(refused, "The queue stayed full and refused " + refusedOrders.get(0));
        assertThrows(cutOff, "No node could be reached");
        if (!unanswered.hasEnded()) {
            emptyTheQueue();
        }
        silenceEnds.complete(true);
        awaitEnd(unanswered, "RabbitMQ was slow to answer");
        if (unanswered.hasReturned()) {
            assertArrived(unansweredOrders, "RabbitMQ was slow to answer", "A timeout is not a confirm.");
        }
    }

    private static void assertThrows(Call<?> call, String fault) {
        awaitEnd(call, fault);
        assertThat(call.hasReturned())
                .withFailMessage("%s, yet send returned as if all was well.%nWhen it gives up, it must throw.", fault)
                .isFalse();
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
            assertThat(message.properties().getDeliveryMode())
                    .withFailMessage("%s was not marked as persistent, as the starter's orders are.", message.name())
                    .isEqualTo(2);
        }
        emptyTheQueue();
        Ledger ledger = new Ledger("orders");
        ledger.confirmed(orders);
        orders.stream().filter(arrived::contains).forEach(ledger::applied);
        assertThat(ledger.lost())
                .withFailMessage("%s, and send returned. %s%n%s", fault, ledger.report(), cause)
                .isEmpty();
    }

    private Call<?> send(Answer program, List<String> orders, Network network) {
        ConnectionFactory factory = lab.factory(network.link().port());
        return new Call<>(lab, () -> {
            FullQueue.holdEachNackUntilItWaits(Thread.currentThread(), network);
            program.send(factory, new ArrayList<>(network.addresses()), new ArrayList<>(orders));
            return true;
        });
    }

    private List<String> orders(int count) {
        return Ledger.ids("café " + ++calls + " order ", count);
    }

    /** With static fields of its own. */
    private Answer newProgram() {
        return new Life(lab).load(Answer.class, answer());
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
