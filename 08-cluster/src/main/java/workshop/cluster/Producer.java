package workshop.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Connection;
import java.time.Duration;
import java.util.UUID;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Program;

/** Sends two orders a second until Ctrl-C, through whichever node answers. */
public final class Producer {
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
                    System.out.println(
                            outcome.isConfirmed()
                                    ? "Sent: " + order
                                    : "Not confirmed: " + order + " (" + outcome.reason() + ")");
                }
            }
        });
    }

    /** The publisher resends after a lost connection. A queue that is between leaders may refuse, so this retries. */
    static Outcome send(ConfirmedPublisher publisher, String order) throws InterruptedException {
        String id = UUID.randomUUID().toString(); // the same for every attempt
        for (int attempt = 1; ; attempt++) {
            Outcome outcome = publisher
                    .publish("", Orders.QUEUE, id, order.getBytes(UTF_8))
                    .join();
            if (outcome.status() != Outcome.Status.REFUSED || attempt == ATTEMPTS) {
                return outcome;
            }
            Thread.sleep(100L * attempt);
        }
    }
}
