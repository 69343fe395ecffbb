package workshop.workqueues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.common.Subscription;

/** Asks how many of each argument are in stock, or of tea and coffee. Threads may share one client. */
public final class StockClient {
    private static final Logger log = LoggerFactory.getLogger(StockClient.class);

    private final Map<String, CompletableFuture<String>> waiting = new ConcurrentHashMap<>();
    private final Channel requests;
    private final String replyQueue;

    StockClient(Channel requests, Channel replies) throws IOException {
        this.requests = requests;
        Stock.declare(requests);
        replyQueue = Stock.declareReplyQueue(replies);
        // An ack would protect nothing here: the reply queue ends with this client.
        replies.basicConsume(replyQueue, /* autoAck= */ true, new Subscription(replies, this::handOver));
    }

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection out = broker.connectPublisher("lesson02 stock client requests");
                    Connection in = broker.connectConsumer("lesson02 stock client replies")) {
                StockClient client = new StockClient(out.createChannel(), in.createChannel());
                for (String item : args.length == 0 ? List.of("tea", "coffee") : List.of(args)) {
                    System.out.println("Answer: " + client.ask(item, Duration.ofSeconds(10)));
                }
            }
        });
    }

    /** Returns the answer or throws. The request needs no confirm: the reply is one, and the timeout covers a loss. */
    String ask(String item, Duration timeout) throws IOException, InterruptedException, ExecutionException {
        String id = UUID.randomUUID().toString();
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .correlationId(id)
                .replyTo(replyQueue)
                .expiration(Long.toString(timeout.toMillis())) // the queue drops it once no one waits for the answer
                .build();
        CompletableFuture<String> answer = new CompletableFuture<>();
        waiting.put(id, answer);
        try {
            synchronized (requests) { // one thread at a time may publish on a channel
                requests.basicPublish("", Stock.REQUESTS, properties, item.getBytes(UTF_8));
            }
            return answer.get(timeout.toMillis(), MILLISECONDS);
        } catch (TimeoutException e) {
            throw new Problem(
                    "No answer about '" + item + "' within " + timeout.toMillis() + " ms.",
                    "check that StockServer is running, and ask again",
                    e);
        } finally {
            waiting.remove(id);
        }
    }

    private void handOver(String consumerTag, Delivery reply) {
        String id = reply.getProperties().getCorrelationId();
        CompletableFuture<String> answer = id == null ? null : waiting.get(id);
        if (answer == null) {
            log.warn("Ignoring a reply that no one is waiting for: {}", id);
        } else {
            answer.complete(new String(reply.getBody(), UTF_8));
        }
    }
}
