package workshop.routing;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import workshop.common.Subscription;
import workshop.common.Text;

/** Handles the events of one partition in order while it is the active consumer, and stands by until then. */
public final class PartitionConsumer implements AutoCloseable {
    /** A body that is not UTF-8 reaches it in hex, and marked as such. */
    public interface Handler {
        void handle(String event);
    }

    private final Object working = new Object();
    private final Channel channel;
    private final Subscription subscription;
    private volatile boolean leaving;

    /** It needs a channel to itself. */
    public PartitionConsumer(Channel channel, int partition, Handler handler) throws IOException {
        this.channel = channel;
        Partitions.declare(channel);
        channel.basicQos(1); // a worker that is cut off then holds no later events, to repeat out of turn
        subscription = new Subscription(channel, Partitions.queue(partition), (consumerTag, delivery) -> {
            synchronized (working) {
                if (!leaving) {
                    handler.handle(Text.show(delivery.getBody()));
                    channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
                }
            }
        });
        channel.basicConsume(Partitions.queue(partition), /* autoAck= */ false, subscription);
    }

    /** Throws the cause if deliveries have stopped. */
    public void requireRunning() {
        subscription.ended().getNow(null);
    }

    /** Does not cancel: that would let the next consumer start on later events while an earlier one is still here. */
    @Override
    public void close() throws IOException {
        leaving = true;
        synchronized (working) { // waits for the event in hand
            channel.abort(); // puts any next event back at the head of the queue, and only then hands over
        }
    }
}
