package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import workshop.idempotency.exercise.Bookkeeper;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Tries repeats and bad messages. Then each fault, and a rival bookkeeper, before each statement and each commit. */
@ExerciseCheck
class BookkeeperCheck {
    private static final String QUEUE = "lesson07.books";
    private static final String PARKED = Topology.parked(QUEUE);
    private static final int MOST_STEPS = 20;

    /** A fault that does not last fails one statement, and the database goes on working. */
    private record Fault(String message, String sqlState, boolean lasts) {}

    private static final List<Fault> FAULTS = List.of(
            new Fault("the connection is lost", "08006", /* lasts= */ true),
            new Fault("a lock timed out", "55P03", /* lasts= */ false),
            new Fault("permission denied", "42501", /* lasts= */ false));

    private Channel channel;
    private Channel rivalsChannel;
    private Books books;

    interface Answer {
        void handle(Channel channel, Delivery delivery, Database database) throws Exception;
    }

    Answer answer() {
        return Bookkeeper::handle;
    }

    @Test
    void booksEachPaymentOnce(Sandbox lab) throws Exception {
        channel = lab.channel();
        rivalsChannel = channel.getConnection().createChannel();
        books = lab.closeLater(new Books());
        declare(PARKED, Map.of());
        declare(QUEUE, Map.of("x-dead-letter-exchange", "", "x-dead-letter-routing-key", PARKED));

        repeats();
        for (Fault fault : FAULTS) {
            for (int step = 0; step < MOST_STEPS && failureAt(step, fault); step++) {}
        }
        for (int step = 0; step < MOST_STEPS && rivalBefore(step); step++) {}
        badMessages();
        Payment payment = newPayment();
        settlesOnlyItsOwn("a new payment", payment.id(), payment.body(""));
        settlesOnlyItsOwn("a repeat", payment.id(), payment.body(""));
        settlesOnlyItsOwn("a message that is no payment", "garbled", "lots of money".getBytes(UTF_8));
    }

    private void repeats() throws Exception {
        Payment first = newPayment();
        deliver(first);
        expect(
                books.entries(first.account()).equals(List.of(first.cents())),
                "A new payment of %d cents left these entries for its account: %s.%nIt needs one row in entries.",
                first.cents(),
                books.entries(first.account()));
        deliver(first);
        expect(
                books.entries(first.account()).size() == 1,
                "The producer sent a payment twice, and it was booked twice.%n"
                        + "Add the entry only if its message id was not in booked yet.");
        deliver(new Payment(first.id() + "-2", first.account(), first.cents()));
        expect(
                books.entries(first.account()).size() == 2,
                "A customer paid the same amount again, and that was taken for a repeat.%n"
                        + "Only the message id says that two messages are the same payment.");

        Payment elsewhere = newPayment();
        books.database().transaction(sql -> Database.update(sql, "INSERT INTO booked VALUES (?)", elsewhere.id()));
        deliver(elsewhere);
        expect(
                books.entries(elsewhere.account()).isEmpty()
                        && Bank.column(books.database(), "SELECT id FROM booked")
                                .contains(first.id()),
                "Another bookkeeper would book the same payment again.%n"
                        + "They share only the database, so the marker is the message id in the table booked.");
    }

    /** The database fails at this step, and then the bookkeeper dies. Says whether the answer has such a step. */
    private boolean failureAt(int step, Fault fault) throws Exception {
        Payment payment = newPayment();
        AtomicInteger steps = new AtomicInteger();
        Delivery delivery = sendAndTake(channel, payment.id(), payment.body(""));
        Throwable thrown = catchThrowable(() -> answer().handle(channel, delivery, books.database(() -> {
            int now = steps.getAndIncrement();
            if (now == step || (now > step && fault.lasts())) {
                throw new SQLException(fault.message(), fault.sqlState());
            }
        })));
        expect(
                take(channel) == null,
                "The database failed, and the payment was handed back to the queue.%n"
                        + "It comes again at once, until its delivery limit is used up. Let the SQLException out.");

        Delivery again = takeUnsettled(channel);
        if (again != null) {
            expect(
                    thrown != null,
                    "The database failed, and handle returned as if all were well.%n"
                            + "Nobody will try that delivery again. Let the SQLException out.");
            handleAndExpectAck(channel, again);
        }
        int entries = books.entries(payment.account()).size();
        expect(
                entries > 0 || again != null || fault.lasts(),
                "One statement failed (%s), yet the payment was acknowledged or rejected. It never got its entry.%n"
                        + "Not every SQLException means a repeat. Let the others out.",
                fault.message());
        expect(
                entries > 0 || again != null,
                "The database failed, yet the payment was acknowledged or rejected. It never got its entry.%n"
                        + "Acknowledge only after the commit, and let a SQLException out.");
        expect(
                entries > 0,
                "A bookkeeper died after it wrote the marker, so the redelivery was taken for a repeat. The payment is lost.%n"
                        + "The marker and the entry must commit together.");
        expect(
                entries == 1,
                "A bookkeeper died after it wrote the entry, and left no marker, so the redelivery was booked too.%n"
                        + "The marker and the entry must commit together.");
        return steps.get() > step;
    }

    /** A rival books its copy just before this step, unless it would have to wait for a lock. */
    private boolean rivalBefore(int step) throws Exception {
        Payment payment = newPayment();
        Delivery mine = sendAndTake(channel, payment.id(), payment.body(""));
        Delivery copy = sendAndTake(rivalsChannel, payment.id(), payment.body(""));
        AtomicInteger steps = new AtomicInteger();
        AtomicBoolean overtaken = new AtomicBoolean();
        Throwable thrown = catchThrowable(() -> answer().handle(channel, mine, books.database(() -> {
            if (steps.getAndIncrement() == step && !books.hasUncommittedWrites()) {
                overtaken.set(true);
                answer().handle(rivalsChannel, copy, books.database());
            }
        })));
        if (thrown != null) {
            handleAndExpectAck(channel, mine); // such as a broken primary key, after which the caller tries again
        }
        if (!overtaken.get()) {
            handleAndExpectAck(rivalsChannel, copy);
        }
        expect(
                books.entries(payment.account()).size() == 1,
                "Two bookkeepers each held a copy. Both looked, saw no marker, and booked it.%n"
                        + "Let the insert of the marker decide: the primary key lets only one of them in.");
        return steps.get() > step;
    }

    private void badMessages() throws Exception {
        expect(
                channel.messageCount(PARKED) == 0,
                "A good payment, or a repeat of one, was rejected and is now parked.%nA repeat is normal: acknowledge it.");
        for (String id : new String[] {null, "garbled"}) {
            Delivery bad = sendAndTake(channel, id, (id == null ? "account-1 100" : "lots of money").getBytes(UTF_8));
            String what = id == null ? "A message with no id" : "A message that is no payment";
            Throwable thrown = catchThrowable(() -> answer().handle(channel, bad, books.database()));
            expect(
                    thrown == null,
                    "%s made handle throw %s%nThat stops the consumer, each time that it comes. Reject it.",
                    what,
                    thrown);
            expect(
                    takeUnsettled(channel) == null,
                    "%s is still in the queue, and will come again for ever.%nReject it without requeue.",
                    what);
            expect(
                    Wait.upTo(Duration.ofSeconds(2), () -> channel.basicGet(PARKED, /* autoAck= */ true) != null),
                    "%s was acknowledged, so it is gone and nobody can look at it.%nReject it without requeue.",
                    what);
        }
    }

    /** An earlier delivery on the same channel is still open, as when it waits for its next try. */
    private void settlesOnlyItsOwn(String what, String id, byte[] body) throws Exception {
        Payment earlier = newPayment();
        sendAndTake(channel, earlier.id(), earlier.body(""));
        Delivery later = sendAndTake(channel, id, body);
        Throwable thrown = catchThrowable(() -> answer().handle(channel, later, books.database()));
        expect(thrown == null, "With %s and a working database, handle threw %s", what, thrown);
        Delivery stillOpen = takeUnsettled(channel);
        expect(
                stillOpen != null,
                "handle got %s, and also acknowledged or rejected an earlier payment, which had no entry yet.%n"
                        + "With multiple set to true, an ack or a nack covers every earlier delivery on the channel.",
                what);
        handleAndExpectAck(channel, stillOpen);
    }

    /** A first delivery can be marked as redelivered too: its consumer may have died before it began. */
    private void deliver(Payment payment) throws Exception {
        sendAndTake(channel, payment.id(), payment.body("a note"));
        handleAndExpectAck(channel, takeUnsettled(channel));
    }

    private void handleAndExpectAck(Channel on, Delivery delivery) throws Exception {
        boolean isRepeat = Bank.column(books.database(), "SELECT id FROM booked")
                .contains(delivery.getProperties().getMessageId());
        Throwable thrown = catchThrowable(() -> answer().handle(on, delivery, books.database()));
        expect(
                thrown == null || !isRepeat,
                "The payment was a repeat: its id was in booked already. handle threw %s%n"
                        + "It would fail like that on every try. A repeat is normal: add no entry, and acknowledge it.",
                thrown);
        expect(thrown == null, "With a good payment and a working database, handle threw %s", thrown);
        expect(
                takeUnsettled(on) == null,
                "A payment was not acknowledged, so RabbitMQ will deliver it again.%n"
                        + "Acknowledge after the commit, and acknowledge a repeat too.");
    }

    private static Delivery sendAndTake(Channel on, String id, byte[] body) throws IOException {
        on.basicPublish("", QUEUE, Bank.withId(id).builder().deliveryMode(1).build(), body);
        return take(on);
    }

    /** Hands back whatever is neither acknowledged nor rejected, as a crash would, and takes it again. */
    private static Delivery takeUnsettled(Channel on) {
        return onOpenChannel(() -> {
            on.basicNack(0, /* multiple= */ true, /* requeue= */ true);
            return take(on);
        });
    }

    private static Delivery take(Channel on) {
        GetResponse next = onOpenChannel(() -> on.basicGet(QUEUE, /* autoAck= */ false));
        return next == null ? null : new Delivery(next.getEnvelope(), next.getProps(), next.getBody());
    }

    private interface ChannelCall<T> {
        T call() throws IOException;
    }

    private static <T> T onOpenChannel(ChannelCall<T> call) {
        try {
            return call.call();
        } catch (IOException | ShutdownSignalException e) {
            throw new AssertionError(
                    "The channel was closed. Acknowledge or reject each delivery once, by its own tag.", e);
        }
    }

    /** The quotes break SQL that is put together from text. */
    private static Payment newPayment() {
        return new Payment(
                "it's-" + UUID.randomUUID(), "o'hara-" + UUID.randomUUID(), new Random().nextLong(1L << 32, 1L << 40));
    }

    private void declare(String queue, Map<String, Object> arguments) throws IOException {
        channel.queueDeclare(queue, /* durable= */ false, /* exclusive= */ true, /* autoDelete= */ false, arguments);
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation is not on the class path
    private static void expect(boolean holds, String otherwise, Object... values) {
        if (!holds) {
            throw new AssertionError(otherwise.formatted(values));
        }
    }
}
