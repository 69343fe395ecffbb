package workshop.simple;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.simple.exercise.Postbox;

@ExerciseCheck
class PostboxCheck {
    private static final Duration PATIENCE = Duration.ofSeconds(3);
    private static final Duration QUIET = Duration.ofMillis(500);
    private static final HexFormat HEX = HexFormat.of();

    private Sandbox lab;
    private Connection connection;

    void send(Channel channel, String queue, byte[] body) throws Exception {
        Postbox.send(channel, queue, body);
    }

    void receive(Channel channel, String queue, Consumer<byte[]> work, Consumer<String> onStop) throws Exception {
        Postbox.receive(channel, queue, work, onStop);
    }

    /** One test, since each new sandbox would make the verdict slower. */
    @Test
    void sendsAndReceivesWithoutLosingAMessage(Sandbox sandbox) throws Exception {
        lab = sandbox;
        connection = lab.factory().newConnection();
        String queue = "lesson01." + UUID.randomUUID();

        sendStoresEachBody(queue);
        sendThrowsUnlessTheMessageIsInTheQueue(queue + ".full", queue);
        receiveMayStartFirstAndReportsADeletedQueue(queue + ".new");
        receiveAcknowledgesOnlyFinishedWorkAndStopsAtAFailure(queue + ".backlog");
    }

    private void sendStoresEachBody(String queue) throws Exception {
        List<String> bodies = randomBodies(2);
        for (String body : bodies) {
            explain(catchThrowable(() -> send(connection.createChannel(), queue, HEX.parseHex(body))), queue, "send");
        }
        requireDeclared(queue, "send");
        List<GetResponse> stored = lab.queues().drain(queue);
        assertThat(hex(stored))
                .withFailMessage(
                        "send was given 2 bodies, and the queue does not hold exactly those, byte for byte.%n"
                                + "Publish each once, unchanged, to the exchange \"\" with the queue's name as the routing key.")
                .isEqualTo(bodies);
        assertThat(stored)
                .withFailMessage("The messages are not persistent, so a restart of the broker would lose them.")
                .allMatch(
                        message -> Integer.valueOf(2).equals(message.getProps().getDeliveryMode()));
    }

    private void sendThrowsUnlessTheMessageIsInTheQueue(String full, String deleted) throws Exception {
        lab.queues().policy("full", full, Map.of("max-length", 1, "overflow", "reject-publish"));
        send(connection.createChannel(), full, new byte[] {1});
        assertThat(catchThrowable(() -> send(connection.createChannel(), full, new byte[] {2})))
                .withFailMessage("The queue was full and refused the message, yet send returned as if all was well.%n"
                        + "Only the broker's confirm says that it has the message.")
                .isNotNull();

        Channel channel = VanishingQueue.beforeFirstPublish(connection.createChannel(), deleted);
        boolean threw = catchThrowable(() -> send(channel, deleted, new byte[] {3})) != null;
        assertThat(threw || (exists(deleted) && lab.queues().ready(deleted) == 1))
                .withFailMessage(
                        "The queue was deleted just before the publish, yet send returned as if all was well.%n"
                                + "The broker confirms a message that finds no queue. Ask for it back, and listen for that.")
                .isTrue();
    }

    private void receiveMayStartFirstAndReportsADeletedQueue(String queue) throws Exception {
        CompletableFuture<String> stopped = new CompletableFuture<>();
        startReceiving(connection.createChannel(), queue, body -> {}, stopped);
        requireDeclared(queue, "receive");
        assertThat(stopped)
                .withFailMessage("onStop was called though nothing had stopped.")
                .isNotDone();
        connection.createChannel().queueDelete(queue);
        assertThat(Wait.upTo(PATIENCE, stopped::isDone))
                .withFailMessage("The queue was deleted and onStop was not called, so the consumer stopped in silence.")
                .isTrue();
    }

    private void receiveAcknowledgesOnlyFinishedWorkAndStopsAtAFailure(String queue) throws Exception {
        List<String> bodies = randomBodies(20);
        int bad = ThreadLocalRandom.current().nextInt(2, 6);
        fill(queue, bodies);
        List<String> seen = new CopyOnWriteArrayList<>();
        CompletableFuture<Boolean> mayThrow = new CompletableFuture<>();
        lab.closeLater(() -> mayThrow.complete(true));
        CompletableFuture<String> stopped = new CompletableFuture<>();
        Channel channel = lab.channel();
        Consumer<byte[]> work = body -> {
            seen.add(HEX.formatHex(body));
            if (HEX.formatHex(body).equals(bodies.get(bad)) && mayThrow.join()) {
                throw new IllegalStateException("the label printer jammed");
            }
        };

        startReceiving(channel, queue, work, stopped);

        Wait.upTo(PATIENCE, () -> seen.size() > bad || stopped.isDone());
        assertThat(seen)
                .withFailMessage(
                        "20 messages were waiting. work got %d, and not the first %d in order and unchanged.%n"
                                + "Give each body to work once, then acknowledge it once: that makes room for the next.",
                        seen.size(), bad + 1)
                .isEqualTo(bodies.subList(0, bad + 1));
        int held = bodies.size() - bad - lab.queues().ready(queue);
        mayThrow.complete(true);
        // A consumer that has stopped may still pass on the 10 that it holds. That is too few to reach 20 calls.
        Callable<Boolean> goesOn = () -> seen.size() >= bodies.size();
        boolean reported = Wait.upTo(PATIENCE, () -> stopped.isDone() || goesOn.call()) && stopped.isDone();
        if (Wait.upTo(QUIET, () -> !channel.isOpen() || seen.size() > bad + 1)) {
            Wait.upTo(PATIENCE, () -> !channel.isOpen() || goesOn.call());
        }
        channel.getConnection().abort();
        Wait.until("the consumer is gone", () -> lab.queues().consumers(queue) == 0);

        List<String> left = hex(lab.queues().drain(queue));
        List<String> unfinished = bodies.stream()
                .filter(body -> body.equals(bodies.get(bad)) || !seen.contains(body))
                .toList();
        assertThat(left)
                .withFailMessage("work threw, and messages that it had not finished are gone from the queue.%n"
                        + "Turn autoAck off, and acknowledge a message only after work has returned.")
                .containsAll(unfinished);
        assertThat(left)
                .withFailMessage(
                        "Messages that work had finished came back to the queue: they were never acknowledged.")
                .doesNotContainAnyElementsOf(bodies.subList(0, bad));
        assertThat(held)
                .withFailMessage(
                        "The consumer held %d messages at once. With no limit, a backlog fills its memory.", held)
                .isLessThanOrEqualTo(10);
        assertThat(goesOn.call())
                .withFailMessage(
                        "work threw, and the consumer went on giving it messages from the queue.%n"
                                + "Then later messages overtake the failed one, or that one comes back without end.%n"
                                + "Stop the consumer: close the channel, or do not catch the exception, and the client closes it.")
                .isFalse();
        assertThat(reported)
                .withFailMessage("work threw and onStop was not called, so no one learns that something is wrong.")
                .isTrue();
        receiveReportsALostChannel(queue);
    }

    private void receiveReportsALostChannel(String queue) throws Exception {
        Channel channel = connection.createChannel();
        CompletableFuture<String> stopped = new CompletableFuture<>();
        startReceiving(channel, queue, body -> {}, stopped);
        channel.basicAck(/* deliveryTag= */ 999, /* multiple= */ false); // the broker closes a channel that does this
        assertThat(Wait.upTo(PATIENCE, stopped::isDone))
                .withFailMessage("The channel closed and onStop was not called, so the consumer stopped in silence.")
                .isTrue();
    }

    private void startReceiving(Channel channel, String queue, Consumer<byte[]> work, CompletableFuture<String> stopped)
            throws Exception {
        FutureTask<Throwable> call =
                new FutureTask<>(() -> catchThrowable(() -> receive(channel, queue, work, stopped::complete)));
        Thread thread = new Thread(call, "receive");
        thread.setDaemon(true);
        thread.start();
        lab.closeLater(() -> call.cancel(/* mayInterruptIfRunning= */ true));
        assertThat(Wait.upTo(PATIENCE, call::isDone))
                .withFailMessage(
                        "receive did not return. It must only sign up for messages: its caller does the waiting.")
                .isTrue();
        explain(call.get(), queue, "receive");
    }

    /** Words the usual reasons for which an answer throws, and passes on any other. */
    private void explain(Throwable thrown, String queue, String method) throws Exception {
        if (thrown instanceof UnsupportedOperationException) {
            throw new AssertionError(thrown.getMessage() + ".");
        }
        if (thrown != null && String.valueOf(thrown.getCause()).contains("transient_nonexcl_queues")) {
            throw new AssertionError(method + " declared a queue that is not durable, and the broker refused that.");
        }
        if (thrown instanceof IOException) {
            requireDeclared(queue, method);
        }
        if (thrown != null) {
            throw thrown instanceof Exception exception ? exception : new ExecutionException(thrown);
        }
    }

    private void requireDeclared(String queue, String method) throws IOException {
        assertThat(exists(queue))
                .withFailMessage(
                        "%s ran first, and there is no queue that another connection can use.%n"
                                + "Each side must declare the queue whose name it is given, and not as exclusive.",
                        method)
                .isTrue();
        assertThat(catchThrowable(() -> declare(queue)))
                .withFailMessage(
                        "%s declared the wrong kind of queue.%n"
                                + "It must be classic and durable, and not autoDelete, or its messages can vanish with it.",
                        method)
                .isNull();
    }

    private boolean exists(String queue) {
        return catchThrowable(() -> lab.queues().ready(queue)) == null;
    }

    private Channel declare(String queue) throws IOException {
        Channel channel = connection.createChannel();
        channel.queueDeclare(queue, true, false, false, Map.of("x-queue-type", "classic"));
        return channel;
    }

    private void fill(String queue, List<String> bodies) throws Exception {
        Channel channel = declare(queue);
        channel.confirmSelect();
        for (String body : bodies) {
            channel.basicPublish("", queue, null, HEX.parseHex(body));
        }
        channel.waitForConfirmsOrDie(10_000);
    }

    /** In hexadecimal. Each starts with a byte that no UTF-8 text has. */
    private static List<String> randomBodies(int count) {
        return Stream.generate(
                        () -> "ff" + HEX.toHexDigits(ThreadLocalRandom.current().nextLong()))
                .limit(count)
                .toList();
    }

    private static List<String> hex(List<GetResponse> messages) {
        return messages.stream()
                .map(message -> HEX.formatHex(message.getBody()))
                .toList();
    }
}
