package workshop.cli.migration;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ChannelContinuationTimeoutException;
import com.rabbitmq.client.DeliverCallback;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.http.client.domain.BindingInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import workshop.common.Problem;
import workshop.lab.server.Os;

/**
 * Moves all that one queue has to another. A message is acked only after its copy is confirmed. So a crash loses
 * nothing and keeps the order, though it repeats the messages whose acks were not saved yet.
 */
final class Mover {
    private static final int LONG_QUEUE = 500;
    private static final int BATCH = 100;
    private static final long TIMEOUT_MILLIS = 60_000;

    private final AtomicBoolean notTaken = new AtomicBoolean();
    private final Channel channel;
    private final Resend resend;
    private final Function<String, List<BindingInfo>> bindingsOf;

    Mover(Channel channel, String user, Function<String, List<BindingInfo>> bindingsOf) throws IOException {
        this.channel = channel;
        this.resend = new Resend(user, channel.getConnection().getFrameMax());
        this.bindingsOf = bindingsOf;
        channel.basicQos(BATCH);
        channel.confirmSelect();
        channel.addReturnListener(message -> notTaken.set(true));
        // waitForConfirms alone can miss a refusal that arrives just as it starts to wait.
        channel.addConfirmListener((tag, multiple) -> {}, (tag, multiple) -> notTaken.set(true));
    }

    /** Returns how many messages it moved. */
    int moveAndDelete(String from, String to) throws IOException, InterruptedException, TimeoutException {
        moveBindings(from, to);
        int moved = 0;
        while (channel.messageCount(from) >= LONG_QUEUE) {
            moved += copyThenAck(takeBatch(from), to);
        }
        for (GetResponse next; (next = takeOne(from)) != null; ) {
            moved += copyThenAck(List.of(new Delivery(next.getEnvelope(), next.getProps(), next.getBody())), to);
        }
        int late = channel.queueDelete(from).getMessageCount(); // a quorum queue has no "only if empty"
        if (late > 0) {
            System.err.println(late + " messages were sent to " + from + " just as it was deleted, and are lost.");
        }
        return moved;
    }

    private void moveBindings(String from, String to) throws IOException {
        for (BindingInfo binding : bindingsOf.apply(from)) {
            if (!binding.getSource().isEmpty()) { // every queue is bound to the default exchange
                channel.queueBind(to, binding.getSource(), binding.getRoutingKey(), binding.getArguments());
                channel.queueUnbind(from, binding.getSource(), binding.getRoutingKey(), binding.getArguments());
            }
        }
    }

    private @Nullable GetResponse takeOne(String from) throws IOException {
        try {
            return channel.basicGet(from, /* autoAck= */ false);
        } catch (ChannelContinuationTimeoutException e) {
            throw new Problem(
                    from + " does not answer, and may have no leader. No message is lost.",
                    "start any node that is down, then " + Os.LAUNCHER
                            + " migrate. If it always stops here, a crash in that"
                            + " queue's first second has left it broken and empty: delete it in the management UI",
                    e);
        }
    }

    /** For a long queue. The consumer is cancelled while its prefetch is full, so nothing else is on its way. */
    private List<Delivery> takeBatch(String from) throws IOException {
        List<Delivery> batch = new ArrayList<>();
        CompletableFuture<Void> full = new CompletableFuture<>();
        DeliverCallback collect = (tag, message) -> {
            batch.add(message);
            if (batch.size() == BATCH) {
                full.complete(null);
            }
        };
        String consumer = channel.basicConsume(
                from, /* autoAck= */ false, collect, (tag, closed) -> full.completeExceptionally(closed));
        full.orTimeout(TIMEOUT_MILLIS, MILLISECONDS).join();
        channel.basicCancel(consumer);
        return batch;
    }

    private int copyThenAck(List<Delivery> messages, String to)
            throws IOException, InterruptedException, TimeoutException {
        for (Delivery message : messages) {
            channel.basicPublish("", to, /* mandatory= */ true, resend.properties(message), message.getBody());
        }
        if (!channel.waitForConfirms(TIMEOUT_MILLIS) || notTaken.getAndSet(false)) {
            throw new Problem(
                    "RabbitMQ did not take a message for " + to + ": that queue is full, unavailable or gone.",
                    "remove any length limit from it, then " + Os.LAUNCHER + " migrate");
        }
        channel.basicAck(messages.get(messages.size() - 1).getEnvelope().getDeliveryTag(), /* multiple= */ true);
        return messages.size();
    }
}
