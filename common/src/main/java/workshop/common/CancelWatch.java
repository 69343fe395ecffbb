package workshop.common;

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Command;
import com.rabbitmq.client.ShutdownSignalException;
import com.rabbitmq.client.TrafficListener;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * After a consumer timeout, RabbitMQ 4.2 closes the channel. 4.3 only cancels the consumer, as it does when the queue is
 * deleted. This class turns such a cancel into a closed channel, so a {@link Subscription} treats both versions alike.
 */
final class CancelWatch {
    static final String TIMED_OUT = "cancelled, as after a consumer timeout";
    private static final Logger log = LoggerFactory.getLogger(CancelWatch.class);

    /** Each hears the consumer tag of a cancel at once. {@code handleCancel} waits behind the prefetched deliveries. */
    final Set<Consumer<String>> listeners = ConcurrentHashMap.newKeySet();

    /** A connection has only one traffic listener, so this one passes everything on. */
    TrafficListener before(TrafficListener next) {
        return new TrafficListener() {
            @Override
            public void write(Command command) {
                next.write(command);
            }

            @Override
            public void read(Command command) {
                if (command.getMethod() instanceof AMQP.Basic.Cancel cancel) {
                    listeners.forEach(listener -> listener.accept(cancel.getConsumerTag()));
                }
                next.read(command);
            }
        };
    }

    /** The channel closes with {@link #TIMED_OUT} if the queue is still there, and otherwise with NOT_FOUND. */
    static void close(Channel channel, String queue) {
        log.warn("RabbitMQ cancelled the consumer of {}: a delivery timed out, or the queue is gone", queue);
        // A queue that is being deleted cancels its consumers first, so give it a moment to go.
        delayedExecutor(1, SECONDS, job -> new Thread(job, "cancel watch").start())
                .execute(() -> {
                    try {
                        channel.queueDeclarePassive(queue);
                        channel.abort(AMQP.REPLY_SUCCESS, TIMED_OUT);
                    } catch (IOException | ShutdownSignalException e) {
                        log.debug("The channel has closed, and its listeners know why", e);
                    }
                });
    }
}
