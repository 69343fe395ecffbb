package workshop.workqueues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.AMQP;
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
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.common.Text;

/**
 * Asks how many of each argument are in stock, or of tea and coffee. Threads may share one client. After a lost
 * connection it asks its open questions again, so the server may get a question twice.
 */
public final class StockClient {
    private static final Logger log = LoggerFactory.getLogger(StockClient.class);

    private record Question(String item, Duration timeout, CompletableFuture<byte[]> answer) {}

    private final Map<String, Question> waiting = new ConcurrentHashMap<>();
    private final ConfirmedPublisher requests;
    private final ReplyQueue replyQueue;

    public StockClient(ConfirmedPublisher requests, Connection replies) throws IOException {
        this.requests = requests;
        Stock.declare(replies.createChannel());
        replyQueue = new ReplyQueue(replies, this::handOver, () -> waiting.forEach(this::send));
    }

    public static void main(String[] args) {
        Program.run(broker -> {
            Duration timeout = Duration.ofSeconds(10);
            try (var out = new ConfirmedPublisher(broker, "lesson02 stock client requests", 100, timeout);
                    Connection in = broker.connectConsumer("lesson02 stock client replies")) {
                StockClient client = new StockClient(out, in);
                for (String item : args.length == 0 ? List.of("tea", "coffee") : List.of(args)) {
                    System.out.println("Answer: " + client.ask(item, timeout));
                }
            }
        });
    }

    /** Returns the answer, or throws and says why there is none. */
    public String ask(String item, Duration timeout) throws IOException, InterruptedException {
        replyQueue.requireOpen();
        String id = UUID.randomUUID().toString();
        Question question = new Question(item, timeout, new CompletableFuture<>());
        waiting.put(id, question);
        try {
            send(id, question);
            return Text.of(question.answer().get(timeout.toMillis(), MILLISECONDS));
        } catch (ExecutionException e) {
            throw new IOException(e.getCause());
        } catch (TimeoutException e) {
            replyQueue.requireOpen();
            throw new Problem(
                    "No answer about '" + item + "' within " + timeout.toMillis() + " ms.",
                    "check that RabbitMQ and StockServer are running, and ask again",
                    e);
        } finally {
            waiting.remove(id);
        }
    }

    private void send(String id, Question question) {
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .correlationId(id)
                .replyTo(replyQueue.name())
                .expiration(Long.toString(question.timeout().toMillis())) // drop it once no one waits for the answer
                .build();
        var unused = requests.publish(
                        "", Stock.REQUESTS, properties, question.item().getBytes(UTF_8))
                .thenAccept(outcome -> {
                    // A request whose fate is unknown may still be answered, so its caller keeps waiting.
                    if (!outcome.isConfirmed() && outcome.status() != Outcome.Status.UNKNOWN) {
                        question.answer().completeExceptionally(new IOException("Not sent: " + outcome.reason()));
                    }
                });
    }

    private void handOver(Delivery reply) {
        String id = reply.getProperties().getCorrelationId();
        Question question = id == null ? null : waiting.get(id);
        if (question == null) {
            log.warn("Ignoring a reply that no one is waiting for: {}", id);
        } else {
            question.answer().complete(reply.getBody());
        }
    }
}
