package workshop.workqueues.exercise;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import workshop.common.Subscription;
import workshop.workqueues.Stock;

/**
 * Asks about stock for one customer at a time. All is well until one answer comes too late. From then on each
 * customer is told what the one before wanted to know.
 */
public final class StockDesk {
    private final BlockingQueue<Delivery> inbox = new LinkedBlockingQueue<>();
    private final Channel requests;
    private final String replyQueue;

    public StockDesk(Channel requests, Channel replies) throws IOException {
        this.requests = requests;
        Stock.declare(requests);
        replyQueue = Stock.declareReplyQueue(replies);
        replies.basicConsume(replyQueue, /* autoAck= */ true, new Subscription(replies, (tag, got) -> inbox.add(got)));
    }

    /** The answer to this question, or empty if it does not come in time. */
    public synchronized Optional<String> ask(String item, Duration timeout) throws IOException, InterruptedException {
        long deadline = System.nanoTime() + timeout.toNanos();
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .replyTo(replyQueue)
                .expiration(Long.toString(timeout.toMillis()))
                .build();
        requests.basicPublish("", Stock.REQUESTS, properties, item.getBytes(UTF_8));
        // TODO: make sure that the reply belongs to this question.
        Delivery reply = inbox.poll(deadline - System.nanoTime(), NANOSECONDS);
        return reply == null ? Optional.empty() : Optional.of(new String(reply.getBody(), UTF_8));
    }
}
