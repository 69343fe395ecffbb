package workshop.deadletter.parking;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import workshop.common.Broker;
import workshop.common.Problem;
import workshop.common.Program;

/** {@code Parked [QUEUE] [replay [ID]]} lists any parking queue, or sends its messages back to where they failed. */
public final class Parked {
    private Parked() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            Request request = Request.parse(args);
            if (!exists(broker, request.queue())) {
                if (request.id() != null || !request.queue().equals(Request.DEFAULT_QUEUE)) {
                    throw new Problem(
                            "There is no queue '" + request.queue() + "'.", "check its name. " + Request.USAGE);
                }
                System.out.println("Parked messages: 0");
                return;
            }
            int limit = DeliveryLimit.of(broker, request.queue());
            try (ParkingQueue queue = new ParkingQueue(broker, request.queue(), limit)) {
                stopOnCtrlC(queue);
                System.out.println("Parked messages: " + queue.left());
                if (request.replay()) {
                    replay(queue, request.id(), System.out::println);
                } else {
                    list(queue, System.out::println);
                }
            }
        });
    }

    /** Reports each message with its reason, its id and the queue that it came from. All stay parked. */
    public static void list(ParkingQueue queue, Consumer<String> report)
            throws IOException, InterruptedException, TimeoutException {
        for (ParkedMessage message; (message = queue.take()) != null; ) {
            Optional<String> note = queue.keep(message);
            String from =
                    message.origin().map(name -> ", from " + Copies.brief(name)).orElse("");
            report.accept(message.text() + ": " + message.reason() + " (id " + message.id() + from + ")");
            note.ifPresent(text -> report.accept("  " + text));
        }
    }

    /**
     * Replays the first message with this id, or with no id given, every message. What cannot be replayed stays parked,
     * and ends in a Problem.
     */
    public static void replay(ParkingQueue queue, @Nullable String id, Consumer<String> report)
            throws IOException, InterruptedException, TimeoutException {
        boolean found = false;
        int stuck = 0;
        for (ParkedMessage message; (message = queue.take()) != null; ) {
            if (id == null || (!found && message.hasId(id))) {
                found = true;
                stuck += replayOne(queue, message, /* named= */ id != null, report) ? 0 : 1;
            } else { // we go on to the end, so that copies keep their order
                String other = message.id();
                queue.keep(message).ifPresent(note -> report.accept("Passed over " + other + ". " + note));
            }
        }
        if (stuck > 0) {
            throw new Problem("Messages not replayed: " + stuck + ".", "mend the causes above, and replay again");
        } else if (id != null && !found && queue.left() == 0) {
            throw new Problem("No parked message has the id '" + id + "'.", "list the queue to see the ids");
        }
    }

    private static boolean replayOne(ParkingQueue queue, ParkedMessage message, boolean named, Consumer<String> report)
            throws IOException, InterruptedException, TimeoutException {
        // Two ids that lose their bytes can become the same id, and a consumer would skip one message as a repeat.
        Optional<String> refusal = !named && Copies.hasUnreadableText(message.properties)
                ? Optional.of("its id or another property is not UTF-8, and would be changed. To accept that, replay "
                        + message.id())
                : queue.sendBack(message);
        Optional<String> note = refusal.isPresent()
                ? queue.keep(message)
                : queue.changesInCopy(message).map(what -> "Changed: " + what + ".");
        report.accept(refusal.map(why -> "Still parked: " + message.text() + ": " + Copies.brief(why))
                .orElse("Replayed: " + message.text()));
        note.ifPresent(text -> report.accept("  " + text));
        return refusal.isEmpty();
    }

    private static boolean exists(Broker broker, String queue) throws IOException {
        try (Connection connection = broker.connectPublisher("parked " + queue)) {
            connection.createChannel().queueDeclarePassive(queue);
            return true;
        } catch (IOException e) {
            if (e.getCause() instanceof ShutdownSignalException signal
                    && signal.getReason() instanceof AMQP.Channel.Close close
                    && close.getReplyText().startsWith("NOT_FOUND - no queue")) {
                return false;
            }
            throw e;
        }
    }

    /** A stop between a copy and its ack would leave the message there twice, so finish the one in hand. */
    private static void stopOnCtrlC(ParkingQueue queue) {
        Thread watcher = new Thread(() -> {
            Program.stillRunningAfter(Duration.ofDays(365));
            queue.stop();
        });
        watcher.setDaemon(true);
        watcher.start();
    }
}
