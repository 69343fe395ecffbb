package workshop.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.cluster.exercise.Warehouse;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** One day in the warehouse, in several parts. They share a test because a new virtual host is slow on a cluster. */
@ExerciseCheck(nodes = 3)
class WarehouseCheck {
    private static final Duration PATIENCE = Duration.ofSeconds(4);

    interface Answer {
        AutoCloseable start(ConnectionFactory factory, List<Address> nodes, Consumer<String> pack) throws Exception;
    }

    private final String day = "café " + ThreadLocalRandom.current().nextInt(1_000, 10_000);
    private final String unpackable = day + " damaged";
    private final JammedOrder jammed = new JammedOrder(day + " jammed");
    private final Queue<String> offered = new ConcurrentLinkedQueue<>();
    private volatile CompletableFuture<Boolean> mayFinishPacking = new CompletableFuture<>();

    Answer answer() {
        return Warehouse::start;
    }

    @Test
    void packsEveryOrderWhileNodesComeAndGo(Sandbox lab) throws Exception {
        Channel shop = lab.queues().channel();
        Orders.declare(shop);
        List<String> backlog = Ledger.ids(day + " order ", 3);
        lab.queues().publish("", Orders.QUEUE, backlog);
        lab.network().leaveOnly(lab.nodes().get(2));

        AutoCloseable warehouse = start(lab);
        lab.closeLater(() -> cleanUp(warehouse));

        holdsOneOrderUntilItIsPacked(backlog, lab);
        parksAnOrderThatCannotBePacked(lab);
        parksBytesThatAreNotUtf8(shop, lab);
        survivesAnyOtherException(lab);
        failsOverTo(0, lab);
        failsOverTo(1, lab);
        warehouse.close();
        expect(() -> lab.journal().openConnections() == 0, "The warehouse was closed, and its connection is open.");
    }

    private AutoCloseable start(Sandbox lab) throws Exception {
        ConnectionFactory factory = lab.factory();
        factory.setRecoveryDelayHandler(attempt -> 10);
        AutoCloseable warehouse;
        try {
            warehouse = answer().start(factory, lab.network().addresses(), this::pack);
        } catch (UnsupportedOperationException e) {
            throw new AssertionError("start is not written yet. Its comment says what it must do.", e);
        } catch (IOException e) {
            throw new AssertionError(
                    lab.network().links().get(2).connections() == 0
                            ? "Only node 3 of 3 was up, and start failed without trying it."
                            : "RabbitMQ refused something that start asked for: " + e.getCause(),
                    e);
        }
        assertThat(warehouse)
                .withFailMessage("start returned null, so nothing can close the warehouse.")
                .isNotNull();
        return warehouse;
    }

    /** After a failed check the warehouse may still be packing, or trying to reconnect. */
    private void cleanUp(AutoCloseable warehouse) {
        mayFinishPacking.complete(true);
        try {
            warehouse.close();
        } catch (Exception alreadyClosed) {
            // The verdict is in, and a connection that is closed already throws here.
        }
    }

    private void pack(String order) {
        offered.add(order);
        mayFinishPacking.join();
        if (order.equals(unpackable)) {
            throw new IllegalArgumentException("The check sends this order to see it parked");
        } else if (order.equals(jammed.text())) {
            jammed.pack();
        }
    }

    private void holdsOneOrderUntilItIsPacked(List<String> backlog, Sandbox lab) throws Exception {
        expect(() -> !offered.isEmpty(), "Orders waited in " + Orders.QUEUE + ", and pack was never called.");
        assertThat(offered.peek())
                .withFailMessage("pack got '%s', which is not the UTF-8 text of an order.", offered.peek())
                .isIn(backlog);
        assertThat(lab.journal().count(ACK))
                .withFailMessage("An order was acked while pack was still at work. A crash now would lose it.")
                .isZero();
        assertThat(lab.queues().ready(Orders.QUEUE))
                .withFailMessage("The warehouse holds several orders at once. A crash counts as a failed delivery for"
                        + " each,\nso one order that keeps crashing it would get the good ones parked too.")
                .isEqualTo(backlog.size() - 1);
        mayFinishPacking.complete(true);
        expect(
                () -> offered.containsAll(backlog),
                "The first order was packed, and the others never came. RabbitMQ waits for its ack.");
        assertThat(lab.journal().count(REJECT))
                .withFailMessage("An order was packed, and then rejected.")
                .isZero();
    }

    private void parksAnOrderThatCannotBePacked(Sandbox lab) throws Exception {
        String next = day + " order after it";
        lab.queues().publish("", Orders.QUEUE, List.of(unpackable, next));
        expect(() -> offered.contains(next), "pack threw for one order, and the order behind it never came.");
        assertThat(offered)
                .withFailMessage("pack threw an IllegalArgumentException, and got the same order again.")
                .containsOnlyOnce(unpackable);
        String lost =
                "pack threw for an order, and it is not in " + Orders.PARKED + ". An acked order is gone for good.";
        assertThat(lab.journal().count(REJECT) + lab.queues().ready(Orders.PARKED))
                .withFailMessage(lost)
                .isPositive();
        expect(() -> !lab.queues().drain(Orders.PARKED).isEmpty(), lost);
    }

    private void parksBytesThatAreNotUtf8(Channel shop, Sandbox lab) throws Exception {
        byte[] garbled = (day + " garbled").getBytes(ISO_8859_1);
        String next = day + " order after the bytes";
        for (byte[] body : List.of(garbled, next.getBytes(UTF_8))) {
            shop.basicPublish("", Orders.QUEUE, MessageProperties.PERSISTENT_BASIC, body);
        }
        expect(() -> offered.contains(next), "A body was not UTF-8, and the order behind it never came.");
        assertThat(offered)
                .withFailMessage("A body was not UTF-8, and pack got a changed text in its place.\n"
                        + "new String(...) replaces the bytes that it cannot read, and throws nothing.")
                .noneMatch(order -> order.endsWith("garbled"));
        List<GetResponse> parked = new ArrayList<>();
        expect(
                () -> parked.addAll(lab.queues().drain(Orders.PARKED)),
                "A body was not UTF-8, and it is not in " + Orders.PARKED + ". An acked order is gone for good.");
        assertThat(parked)
                .withFailMessage("A body was not UTF-8, and it was parked with other bytes than it came with.")
                .anyMatch(message -> Arrays.equals(message.getBody(), garbled));
    }

    /** Trying again and parking are both right. */
    private void survivesAnyOtherException(Sandbox lab) throws Exception {
        String next = day + " order after the jam";
        lab.queues().publish("", Orders.QUEUE, List.of(jammed.text(), next));
        String event = "pack threw an IllegalStateException for one order, and ";
        expectAfterPauses(
                () -> offered.contains(next),
                event + "the order behind it never came.\nAn exception that leaves the callback ends the consumer.",
                lab);
        assertThat(jammed.tries())
                .withFailMessage(
                        "%sgot it %d times with no pause.%nAn order that always fails would hold up the others for ever.",
                        event, jammed.tries())
                .isLessThan(100);
        expectAfterPauses(
                () -> jammed.isPacked()
                        || lab.queues().drainTexts(Orders.PARKED).contains(jammed.text()),
                event + "that order is neither packed nor parked.\nAn acked order is gone for good.",
                lab);
    }

    /** The node is lost while an order is being packed, so the ack of that order fails. */
    private void failsOverTo(int node, Sandbox lab) throws Exception {
        List<String> orders = Ledger.ids(day + " failover " + (node + 1) + " order ", 2);
        mayFinishPacking = new CompletableFuture<>();
        lab.queues().publish("", Orders.QUEUE, orders);
        expect(() -> offered.contains(orders.get(0)), "The warehouse stopped taking orders, though its node was up.");
        lab.network().leaveOnly(lab.nodes().get(node));
        mayFinishPacking.complete(true);
        expect(
                () -> offered.containsAll(orders),
                "The warehouse lost its node, and did not carry on with node " + (node + 1) + ", which was up.\n"
                        + "It must reconnect and subscribe again, and it must still know every address then.");
    }

    /** A warehouse that still holds an order may be pausing between two tries, so it gets longer. */
    private static void expectAfterPauses(Callable<Boolean> condition, String otherwise, Sandbox lab) {
        if (!Wait.upTo(PATIENCE, condition)
                && !(lab.journal().unacked() > 0 && Wait.upTo(Duration.ofSeconds(15), condition))) {
            throw new AssertionError(otherwise);
        }
    }

    private static void expect(Callable<Boolean> condition, String otherwise) {
        if (!Wait.upTo(PATIENCE, condition)) {
            throw new AssertionError(otherwise);
        }
    }
}
