package workshop.bench;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.idempotency.Payment;
import workshop.lab.Sandbox;

/**
 * What every contender of a race gets: the size of its persistent messages and the type of its queue.
 *
 * @param scale multiplies the number of messages; below 1 only to try the harness
 */
record Shape(int bytes, String queueType, double scale) {
    static final String QUEUE = "bench";
    /** Both the window of unconfirmed messages and the prefetch. */
    static final int WINDOW = 1_000;

    /** Fewer if they are large, so that a round moves at most 256 MiB. */
    int messages(int usual) {
        return (int) Math.max(10, scale * Math.min(usual, (256 << 20) / bytes));
    }

    void declare(Channel channel) throws IOException {
        channel.queueDeclare(
                QUEUE,
                /* durable= */ true,
                /* exclusive= */ false,
                /* autoDelete= */ false,
                Map.of("x-queue-type", queueType));
    }

    /** One cent for an account of its own, so that the account's balance counts the message's effects. */
    byte[] payment(int number) {
        Payment payment = new Payment("", account(number), 1);
        return payment.body("x".repeat(Math.max(0, bytes - payment.body("").length - 1)));
    }

    static String account(int number) {
        return Integer.toString(10_000_000 + number);
    }

    /** Fills the queue with payments under random ids, and waits for the confirms. */
    void fill(Sandbox lab, int count) throws IOException, TimeoutException {
        declare(lab.queues().channel());
        try (ConfirmedPublisher publisher = new ConfirmedPublisher(Broker.at(lab.url()), "filler")) {
            IntStream.range(0, count)
                    .mapToObj(number ->
                            publisher.publish("", QUEUE, UUID.randomUUID().toString(), payment(number)))
                    .toList()
                    .forEach(outcome -> outcome.join().orThrow());
        }
    }

    @Override
    public String toString() {
        return bytes + " B, " + queueType;
    }
}
