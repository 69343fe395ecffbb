package workshop.workqueues;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.common.Text;

/** Answers questions about stock until Ctrl-C. */
public final class StockServer {
    private static final Logger log = LoggerFactory.getLogger(StockServer.class);
    private static final Map<String, Integer> SHELVES = Map.of("tea", 12, "coffee", 3);

    private StockServer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            // A reply that the broker refuses, such as one over 16 MiB, closes its channel. This publisher opens
            // another.
            try (var out = new ConfirmedPublisher(broker, "lesson02 stock server replies", 1, Duration.ofSeconds(5));
                    Connection in = broker.connectConsumer("lesson02 stock server requests")) {
                Subscription subscription = serve(in.createChannel(), out, StockServer::lookUp);
                System.out.println("Waiting for questions. Ctrl-C stops.");
                Program.awaitCtrlC(subscription);
            }
        });
    }

    /** Tries each request once. If that fails, the log says why, and the caller's timeout tells the caller. */
    public static Subscription serve(Channel requests, ConfirmedPublisher replies, UnaryOperator<String> lookUp)
            throws IOException {
        Stock.declare(requests);
        requests.basicQos(1);
        Subscription subscription = new Subscription(requests, Stock.REQUESTS, (consumerTag, request) -> {
            long tag = request.getEnvelope().getDeliveryTag();
            if (answer(request, replies, lookUp)) {
                requests.basicAck(tag, /* multiple= */ false);
            } else {
                requests.basicReject(tag, /* requeue= */ false);
            }
        });
        requests.basicConsume(Stock.REQUESTS, /* autoAck= */ false, subscription);
        return subscription;
    }

    /** Sends the answer to the queue that the request names, with the request's correlation id. */
    private static boolean answer(Delivery request, ConfirmedPublisher replies, UnaryOperator<String> lookUp) {
        String id = request.getProperties().getCorrelationId();
        try {
            String replyTo = Objects.requireNonNull(request.getProperties().getReplyTo(), "it has no replyTo");
            byte[] answer = lookUp.apply(Text.of(request.getBody())).getBytes(UTF_8);
            var properties =
                    new AMQP.BasicProperties.Builder().correlationId(id).build();
            Outcome outcome = replies.publish("", replyTo, properties, answer).join();
            if (!outcome.isConfirmed()) {
                log.warn("Dropping request {}: its reply to {} was not confirmed: {}", id, replyTo, outcome.reason());
            }
            return outcome.isConfirmed();
        } catch (RuntimeException | StackOverflowError e) {
            log.warn("Dropping request {} from {}: it could not be answered", id, Stock.REQUESTS, e);
            return false;
        }
    }

    private static String lookUp(String item) {
        System.out.println("Asked about: " + item);
        return item + ": " + SHELVES.getOrDefault(item, 0) + " in stock";
    }
}
