package workshop.workqueues.solution;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Subscription;
import workshop.common.Text;
import workshop.workqueues.Stock;

/** Asks about stock for one customer at a time, and takes only the reply that carries its question's id. */
public final class StockDesk {
    private static final Logger log = LoggerFactory.getLogger(StockDesk.class);

    private record Listener(Channel channel, String queue) {}

    private final BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
    private final Channel replies;
    private Channel requests;
    private Listener listener;

    /** To outlive a lost connection, {@code replies} must be on a connection that recovers by itself. */
    public StockDesk(Channel requests, Channel replies) throws IOException {
        this.requests = prepare(requests);
        this.replies = replies;
        listener = listen(replies, inbox);
    }

    /** The answer to this question, or empty if it does not come in time. Throws while there is no connection. */
    public synchronized Optional<String> ask(String item, Duration timeout) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        replaceClosedChannels();
        String id = UUID.randomUUID().toString();
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .correlationId(id)
                .replyTo(listener.queue())
                .expiration(Long.toString(timeout.toMillis()))
                .build();
        requests.basicPublish("", Stock.REQUESTS, /* mandatory= */ true, properties, item.getBytes(UTF_8));
        Delivery reply = inbox.poll(deadline - System.nanoTime(), NANOSECONDS);
        while (reply != null && !id.equals(reply.getProperties().getCorrelationId())) {
            reply = inbox.poll(deadline - System.nanoTime(), NANOSECONDS); // skip a late reply to an earlier question
        }
        return reply == null ? Optional.empty() : Optional.of(Text.of(reply.getBody()));
    }

    /** A channel closes with its connection, or after an error such as a request that is too large. */
    private void replaceClosedChannels() throws IOException {
        if (!listener.channel().isOpen()) {
            listener = listen(replies, inbox);
        }
        if (!requests.isOpen()) {
            log.warn("Replacing the channel for requests: {}", String.valueOf(requests.getCloseReason()));
            requests = prepare(replies.getConnection().createChannel());
        }
    }

    /**
     * Listens to a new queue, on a channel that the client does not recover. A recovery would declare the old queue
     * again, which stays locked for as long as the broker believes the old connection to be alive.
     */
    private static Listener listen(Channel replies, BlockingQueue<Delivery> inbox) throws IOException {
        Channel channel = replies.getConnection().createChannel();
        String replyQueue = Stock.declareReplyQueue(channel);
        Subscription subscription = new Subscription(channel, (consumerTag, reply) -> inbox.add(reply));
        channel.basicConsume(replyQueue, /* autoAck= */ true, subscription);
        return new Listener(channel, replyQueue);
    }

    private static Channel prepare(Channel channel) throws IOException {
        Stock.declare(channel);
        channel.addReturnListener(request -> log.warn("A question came back: the queue {} is gone", Stock.REQUESTS));
        return channel;
    }
}
