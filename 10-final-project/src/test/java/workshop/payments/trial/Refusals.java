package workshop.payments.trial;

import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.RETURN;
import static workshop.payments.shop.Luck.GOOD;
import static workshop.payments.shop.Luck.INVALID;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;
import workshop.payments.shop.Desk;

/** Messages that RabbitMQ does not take. Each trouble ends before the service hears of it, so one more try is enough. */
record Refusals(Trial trial) {
    /** The message id of what the shop fills the parking queue with. */
    static final String FILLER = "the shop's filler";

    private static final String FULL = "lesson10.shop.full";

    private interface Repair {
        void run() throws IOException;
    }

    /** Part of stage 2: one receipt reaches no queue, and one a full queue. */
    void ofReceipts() throws Exception {
        // Through the service's node, which then knows each change of a binding before the service publishes.
        try (Connection connection = trial.lab.factory(trial.home.port()).newConnection()) {
            Channel channel = connection.createChannel();
            refuseOneReceipt(channel, /* full= */ false);
            refuseOneReceipt(channel, /* full= */ true);
        }
    }

    /** Part of stage 3. The queue is the service's, so a policy limits it. With some arguments it never refuses. */
    void ofAParkedOrder() throws Exception {
        trial.desk.stopReadingParked();
        trial.lab.queues().policy(FULL, "^lesson10\\.parked$", Map.of("max-length", 0, "overflow", "reject-publish"));
        Repair makeRoom = () -> {
            trial.lab.management().deletePolicy(trial.lab.vhost(), FULL);
            Wait.until(Desk.PARKED + " has room", this::takesAFiller);
            trial.desk.readParked();
        };
        if (Wait.upTo(Patience.AT_WORK, Duration.ofMillis(20), () -> !takesAFiller())) {
            Fate order = trial.order(INVALID);
            trial.journal.note(order.order.id(), Desk.PARKED + " is full");
            placeAndRepair(order, any -> true, makeRoom);
        } else {
            makeRoom.run();
        }
    }

    private boolean takesAFiller() throws Exception {
        Channel channel = trial.lab.queues().channel();
        var properties = new AMQP.BasicProperties.Builder().messageId(FILLER).build();
        channel.basicPublish("", Desk.PARKED, properties, new byte[0]);
        return channel.waitForConfirms(30_000);
    }

    private void refuseOneReceipt(Channel channel, boolean full) throws IOException, InterruptedException {
        Fate order = trial.order(GOOD);
        channel.queueUnbind(Desk.INBOX, Desk.RECEIPTS, "");
        if (full) {
            Map<String, Object> noRoom = Map.of("x-max-length", 0, "x-overflow", "reject-publish");
            channel.queueDeclare(FULL, /* durable= */ false, /* exclusive= */ true, /* autoDelete= */ false, noRoom);
            channel.queueBind(FULL, Desk.RECEIPTS, "");
        } else {
            trial.wire.expectUnroutable(order);
        }
        trial.journal.note(order.order.id(), full ? "the shop's queue is full" : "no queue is bound for receipts");
        placeAndRepair(order, message -> message.exchange().equals(Desk.RECEIPTS), () -> {
            channel.queueBind(Desk.INBOX, Desk.RECEIPTS, "");
            channel.queueDelete(FULL);
        });
    }

    /** Repairs while the link holds RabbitMQ's answer to the first such message for the order. */
    private void placeAndRepair(Fate order, Predicate<Message> which, Repair repair) throws InterruptedException {
        Predicate<Event> answer = RETURN.or(NACK)
                .or(CONFIRM)
                .and(event -> trial.referee.isFor(order, event) && which.test(event.message()));
        Predicate<Event> failedCommit = CLOSE_CHANNEL.and(close -> !close.isFromClient());
        Trap trap = trial.newest().network().before(answer.or(failedCommit), () -> {
            try {
                repair.run();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        trial.place(List.of(order));
        trial.awaitWorkOn(order, trap::hasStruck);
        trial.settle();
    }
}
