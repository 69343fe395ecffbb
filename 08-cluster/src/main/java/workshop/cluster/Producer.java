package workshop.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Connection;
import java.time.Duration;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Problem;
import workshop.common.Program;

/** Sends two orders a second until Ctrl-C, through whichever node answers. An unconfirmed order ends it. */
public final class Producer {
    private static final Logger log = LoggerFactory.getLogger(Producer.class);
    private static final int ATTEMPTS = 20;

    private Producer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectPublisher("lesson08 setup")) {
                Orders.declare(connection.createChannel());
            }
            try (ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "lesson08 producer")) {
                for (long number = 1; Program.stillRunningAfter(Duration.ofMillis(500)); number++) {
                    String order = "order " + number;
                    Outcome outcome = send(publisher, order);
                    if (!outcome.isConfirmed()) {
                        throw new Problem(
                                "Not confirmed: " + order + ". " + outcome.status() + ": " + outcome.reason(),
                                "check that " + Orders.QUEUE + " exists, has room, and has most of its nodes up");
                    }
                    System.out.println("Sent: " + order);
                }
            }
        });
    }

    /**
     * The publisher itself resends after a lost connection. A queue that is electing a leader may also refuse an order,
     * so this tries again, for about 20 seconds. Unless the outcome is a confirm, the order is still the caller's.
     */
    public static Outcome send(ConfirmedPublisher publisher, String order) throws InterruptedException {
        String id = UUID.randomUUID().toString(); // the same for every attempt
        for (int attempt = 1; ; attempt++) {
            Outcome outcome = publisher
                    .publish("", Orders.QUEUE, id, order.getBytes(UTF_8))
                    .join();
            if (outcome.status() != Outcome.Status.REFUSED || attempt == ATTEMPTS) {
                return outcome;
            }
            if (attempt == 1) {
                log.warn("RabbitMQ refused the order with the id {}; trying again: {}", id, outcome.reason());
            }
            Thread.sleep(100L * attempt);
        }
    }
}
