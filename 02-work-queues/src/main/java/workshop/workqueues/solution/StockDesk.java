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
import workshop.common.Subscription;
import workshop.workqueues.Stock;

/** Asks about stock for one customer at a time, and takes only the reply that carries its question's id. */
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
        String id = UUID.randomUUID().toString();
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .correlationId(id)
                .replyTo(replyQueue)
                .expiration(Long.toString(timeout.toMillis()))
                .build();
        requests.basicPublish("", Stock.REQUESTS, properties, item.getBytes(UTF_8));
        Delivery reply = inbox.poll(deadline - System.nanoTime(), NANOSECONDS);
        while (reply != null && !id.equals(reply.getProperties().getCorrelationId())) {
            reply = inbox.poll(deadline - System.nanoTime(), NANOSECONDS); // that one's caller has had its timeout
        }
        return reply == null ? Optional.empty() : Optional.of(new String(reply.getBody(), UTF_8));
    }
}
