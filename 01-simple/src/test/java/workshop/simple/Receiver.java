package workshop.simple;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.DELIVER;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import workshop.lab.Call;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** One call of the Postbox's {@code receive}, on a connection of its own. */
final class Receiver {
    private static final Duration LIMIT = Duration.ofSeconds(5);

    interface Answer {
        void receive(Channel channel, String queue, Consumer<byte[]> work, Consumer<String> onStop) throws Exception;
    }

    private final Sandbox lab;
    private final Link link;
    private final Channel channel;
    private final CompletableFuture<String> reason = new CompletableFuture<>();

    private volatile Runnable atOnStop = () -> {};

    Receiver(Sandbox lab) throws Exception {
        this.lab = lab;
        link = lab.link();
        channel = lab.factory(link.port()).newConnection("the consumer").createChannel();
    }

    void start(Answer answer, String queue, Consumer<byte[]> work) throws Exception {
        Call<?> call = Call.of(lab, () -> answer.receive(channel, queue, work, this::onStop))
                .start();
        assertThat(Wait.upTo(LIMIT, call::isDone))
                .withFailMessage(
                        "receive did not return. It must only sign up for messages: its caller does the waiting.")
                .isTrue();
        call.passOnFailure();
    }

    Channel channel() {
        return channel;
    }

    /** A channel that the broker has closed does not count: that was not the answer's decision. */
    boolean hasClosedItsChannel() {
        return !channel.isOpen() && channel.getCloseReason().isInitiatedByApplication();
    }

    void cutTheConnection() {
        link.cut();
    }

    /** Runs the action inside the first call of onStop. */
    void atOnStop(Runnable action) {
        atOnStop = action;
    }

    /** Waits for the condition, or until onStop is called. */
    void await(Callable<Boolean> condition) {
        Wait.upTo(LIMIT, () -> reason.isDone() || condition.call());
    }

    void expectRunning() {
        assertThat(reason.isDone())
                .withFailMessage("onStop was called though nothing had gone wrong: %s", reason.getNow(""))
                .isFalse();
    }

    void expectOnStop(String after) {
        await(() -> false);
        expectOnStopByNow(after);
    }

    /** For use after {@link #await}. */
    void expectOnStopByNow(String after) {
        assertThat(reason.isDone())
                .withFailMessage(
                        "%s, and %d seconds later onStop had not been called. So no one learns that something is wrong.",
                        after, LIMIT.toSeconds())
                .isTrue();
        assertThat(reason.join())
                .withFailMessage("%s, and onStop was given no reason.", after)
                .isNotBlank();
    }

    /** A channel's callbacks run one after another. So when a new one has run, all earlier ones have returned. */
    void awaitCallbacks() throws Exception {
        CompletableFuture<Boolean> hasRun = new CompletableFuture<>();
        DefaultConsumer last = new DefaultConsumer(channel) {
            @Override
            public void handleConsumeOk(String consumerTag) {
                hasRun.complete(true);
            }
        };
        lab.queues().channel().queueDeclare("empty", true, false, false, Map.of());
        unlessClosed(() -> channel.basicConsume("empty", last));
        Wait.upTo(LIMIT, () -> hasRun.isDone() || !channel.isOpen());
    }

    /** Hands back every message that the consumer holds, and waits until it has been offered one again. */
    void handBackAll(Callable<Boolean> hasLeft) throws Exception {
        int deliveries = lab.journal().count(DELIVER);
        lab.journal().fault("the check hands back what the consumer holds");
        unlessClosed(channel::basicRecover);
        Wait.upTo(LIMIT, () -> lab.journal().count(DELIVER) > deliveries || hasLeft.call());
        awaitCallbacks();
    }

    private synchronized void onStop(String why) {
        if (!reason.isDone()) {
            atOnStop.run();
            reason.complete(why);
        }
    }

    private void unlessClosed(Call.Job job) throws Exception {
        try {
            job.run();
        } catch (IOException | ShutdownSignalException e) {
            if (channel.isOpen()) {
                throw e;
            }
        }
    }
}
