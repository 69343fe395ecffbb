package workshop.durability;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.zip.GZIPOutputStream;
import workshop.durability.checking.Sending;
import workshop.lab.Child;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.Wait;

/** What several of this lesson's tests need. */
public final class Fixtures {
    private Fixtures() {}

    /** Declares the shop, with that many orders waiting, and returns a ledger that knows them. */
    public static Ledger backlog(Sandbox lab, int count) throws Exception {
        Shop.declare(lab.channel());
        return send(lab, Shop.ORDERS, count);
    }

    public static Ledger send(Sandbox lab, String queue, int count) throws Exception {
        Ledger ledger = new Ledger("orders");
        lab.queues().publish("", queue, Ledger.ids("order ", count));
        ledger.confirmed(Ledger.ids("order ", count));
        return ledger;
    }

    /** Sends one message to the shop's queue, exactly as given. */
    public static void send(Sandbox lab, AMQP.BasicProperties properties, byte[] body) throws Exception {
        Channel channel = lab.channel();
        channel.confirmSelect();
        channel.basicPublish("", Shop.ORDERS, properties, body);
        channel.waitForConfirmsOrDie(30_000);
    }

    public static AMQP.BasicProperties withId(String id) {
        return new AMQP.BasicProperties.Builder().messageId(id).build();
    }

    public static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (GZIPOutputStream zip = new GZIPOutputStream(bytes)) {
            zip.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    /** A durable classic queue. If the limit is positive, it nacks whatever would take it past that length. */
    public static void declareClassic(Sandbox lab, String queue, int limit) throws Exception {
        declare(lab, queue, limit > 0 ? Map.of("x-max-length", limit, "x-overflow", "reject-publish") : Map.of());
    }

    public static void declare(Sandbox lab, String queue, Map<String, Object> arguments) throws Exception {
        lab.queues()
                .channel()
                .queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }

    /** Puts a classic queue with that limit in the place of the shop's. A quorum queue's limit is not exact. */
    public static void limitOrders(Sandbox lab, int limit) throws Exception {
        Channel channel = lab.channel();
        channel.queueDelete(Shop.ORDERS);
        declareClassic(lab, Shop.ORDERS, limit);
        channel.queueBind(Shop.ORDERS, Shop.EXCHANGE, Shop.ORDERS);
    }

    /** Work that gets stuck until the gate is completed, at the latest when the test ends. */
    public static <T> Consumer<T> stuckUntil(Sandbox lab, CompletableFuture<Boolean> gate) {
        lab.closeLater(() -> gate.complete(true));
        return order -> gate.join();
    }

    public static <T> Consumer<T> stuck(Sandbox lab) {
        return stuckUntil(lab, new CompletableFuture<>());
    }

    /** Whether the fault has struck at anything that clients have sent so far. */
    public static boolean hasStruck(Sandbox lab, Trap trap) {
        lab.journal();
        return trap.hasStruck();
    }

    /** Waits until the fault has struck and the call waits for the broker, or until the call has ended. */
    public static void awaitLoss(Sandbox lab, Trap trap, Sending call) {
        Wait.upTo(Sending.LIMIT, () -> call.isDone() || (trap.hasStruck() && call.isWaiting()));
        lab.journal();
    }

    /** The orders that a launched main has packed so far. */
    public static List<String> packedBy(Child child) {
        return child.lines().stream()
                .filter(line -> line.startsWith("Packed: "))
                .map(line -> line.substring("Packed: ".length()))
                .toList();
    }
}
