package workshop.payments.trial;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.RETURN;
import static workshop.payments.shop.Luck.GOOD;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import workshop.lab.Trap;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;
import workshop.payments.shop.Desk;

/** Stage 2: two receipts that RabbitMQ does not take, and two kills. {@link WireRules} covers all other moments. */
record Kills(Trial trial) {
    private static final String FULL = "lesson10.shop.full";

    void play() throws Exception {
        trial.placeNew(List.of(GOOD, GOOD, GOOD));
        trial.settle();
        // Through the service's node, which then knows each change of a binding before the service publishes.
        try (Connection connection = trial.lab.factory(trial.home.port()).newConnection()) {
            Channel channel = connection.createChannel();
            refuseOneReceipt(channel, /* full= */ false);
            refuseOneReceipt(channel, /* full= */ true);
        }

        Fate order = trial.order(GOOD);
        Instance first = trial.newest();
        AtomicBoolean killed = new AtomicBoolean();
        trial.beforeTheAnswerTo(order, () -> {
            first.kill();
            killed.set(true);
        });
        trial.place(List.of(order));
        trial.awaitWorkOn(order, killed::get);

        Kind moment = List.of(PUBLISH, CONFIRM, ACK).get(trial.random.nextInt(3));
        Instance second = trial.start();
        Trap kill = second.network().before(moment, second::kill);
        trial.awaitReady(second);
        trial.place(List.of(trial.order(GOOD))); // so that the moment comes, whatever became of the first order
        trial.awaitWorkOn(order, kill::hasStruck);

        trial.awaitReady(trial.start());
        trial.settle();
    }

    /** The trouble ends before the service hears of it, so one more try is enough. */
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
        Predicate<Event> answer = RETURN.or(NACK).or(CONFIRM).and(event -> isReceiptFor(order, event));
        Predicate<Event> failedCommit = CLOSE_CHANNEL.and(close -> !close.isFromClient());
        Trap mend = trial.newest().network().before(answer.or(failedCommit), () -> takeReceiptsAgain(channel));
        trial.place(List.of(order));
        trial.awaitWorkOn(order, mend::hasStruck);
        trial.settle();
    }

    private boolean isReceiptFor(Fate order, Event event) {
        return event.message() != null
                && event.message().exchange().equals(Desk.RECEIPTS)
                && trial.referee.behind(event.message()).filter(order::equals).isPresent();
    }

    private static void takeReceiptsAgain(Channel channel) {
        try {
            channel.queueBind(Desk.INBOX, Desk.RECEIPTS, "");
            channel.queueDelete(FULL);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
