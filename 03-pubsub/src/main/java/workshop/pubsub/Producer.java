package workshop.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import workshop.common.Problem;
import workshop.common.Program;

/** Announces each argument as an event, or three sample orders. It knows of no queue and no subscriber. */
public final class Producer {
    private static final List<String> SAMPLES = List.of("order 1", "order 2", "order 3");

    private final AtomicBoolean returned = new AtomicBoolean();
    private final AtomicBoolean refused = new AtomicBoolean();
    private final Channel channel;

    /** One thread at a time may use a channel, and so a Producer. */
    public Producer(Channel channel) throws IOException {
        this.channel = channel;
        Orders.declare(channel);
        channel.confirmSelect();
        channel.addReturnListener(message -> returned.set(true));
        // waitForConfirms alone can miss a refusal that arrives just as it starts to wait.
        channel.addConfirmListener((tag, multiple) -> {}, (tag, multiple) -> refused.set(true));
    }

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectPublisher("lesson03 producer")) {
                Producer producer = new Producer(connection.createChannel());
                boolean allSent = true;
                for (String event : args.length == 0 ? SAMPLES : List.of(args)) {
                    boolean sent = producer.announce(event);
                    System.out.println((sent ? "Sent: " : "Not sent, nobody is subscribed: ") + event);
                    allSent &= sent;
                }
                if (!allSent) {
                    throw new Problem("An event was kept nowhere.", "start a subscriber, and send it again");
                }
            }
        });
    }

    /** True once every subscribed queue has the event. False if there is no such queue, and so nothing was kept. */
    public boolean announce(String event) throws IOException, InterruptedException, TimeoutException {
        byte[] body = event.getBytes(UTF_8);
        refused.set(false);
        returned.set(false);
        channel.basicPublish(Orders.EXCHANGE, "", /* mandatory= */ true, MessageProperties.PERSISTENT_TEXT_PLAIN, body);
        if (!channel.waitForConfirms(10_000) || refused.get()) {
            throw new Problem(
                    "A subscriber's queue refused '" + event + "': it is full, or was just being deleted.",
                    "check the queues before you send it again; the other subscribers may have it already");
        }
        return !returned.get(); // a returned event is confirmed too, after its return
    }
}
