package workshop.chaos;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import workshop.common.Broker;
import workshop.idempotency.Payment;

/** Unsafe on purpose, for comparison. Do not copy it: it retries after any exception, but uses no confirms. */
final class NaiveSender implements Sender {
    private final Channel channel;

    NaiveSender(Broker broker) throws IOException {
        channel = broker.connectConsumer("naive producer").createChannel();
    }

    @Override
    public void send(String order) throws InterruptedException {
        while (true) {
            try {
                channel.basicPublish(
                        "",
                        SystemUnderTest.QUEUE,
                        MessageProperties.PERSISTENT_BASIC,
                        new Payment(order, order, 1).body(""));
                return;
            } catch (IOException | ShutdownSignalException e) {
                Thread.sleep(20);
            }
        }
    }

    @Override
    public void finish() {
        // It believes that a publish which did not throw has arrived.
    }

    @Override
    public void close() {
        channel.getConnection().abort(5_000);
    }
}
