package workshop.workqueues;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Program;
import workshop.common.Subscription;

/** Answers questions about stock until Ctrl-C. */
public final class StockServer {
    private static final Logger log = LoggerFactory.getLogger(StockServer.class);
    private static final Map<String, Integer> SHELVES = Map.of("tea", 12, "coffee", 3);

    private StockServer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            // Both connections recover by themselves. That is safe for replies, since no one waits for their confirms.
            try (Connection out = broker.connectConsumer("lesson02 stock server replies");
                    Connection in = broker.connectConsumer("lesson02 stock server requests")) {
                Subscription subscription = serve(in.createChannel(), out.createChannel(), StockServer::lookUp);
                System.out.println("Waiting for questions. Ctrl-C stops.");
                Program.awaitCtrlC(subscription);
            }
        });
    }

    /** Tries each request once. If that fails, or the reply is lost, the caller's timeout tells the caller. */
    static Subscription serve(Channel requests, Channel replies, UnaryOperator<String> lookUp) throws IOException {
        Stock.declare(requests);
        requests.basicQos(1);
        replies.addReturnListener(reply -> log.warn("The caller at {} left before its reply", reply.getRoutingKey()));
        Subscription subscription = new Subscription(requests, (consumerTag, request) -> {
            long tag = request.getEnvelope().getDeliveryTag();
            try {
                reply(replies, request, lookUp.apply(new String(request.getBody(), UTF_8)));
            } catch (IOException | RuntimeException e) {
                log.warn("Dropping a request that could not be answered: {}", e.toString());
                requests.basicReject(tag, /* requeue= */ false);
                return;
            }
            requests.basicAck(tag, /* multiple= */ false);
        });
        requests.basicConsume(Stock.REQUESTS, /* autoAck= */ false, subscription);
        return subscription;
    }

    /** Sends the answer to the queue that the request names, with the request's correlation id. */
    static void reply(Channel replies, Delivery request, String answer) throws IOException {
        String replyTo = Objects.requireNonNull(request.getProperties().getReplyTo(), "it has no replyTo");
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .correlationId(request.getProperties().getCorrelationId())
                .build();
        replies.basicPublish("", replyTo, /* mandatory= */ true, properties, answer.getBytes(UTF_8));
    }

    private static String lookUp(String item) {
        System.out.println("Asked about: " + item);
        return item + ": " + SHELVES.getOrDefault(item, 0) + " in stock";
    }
}
