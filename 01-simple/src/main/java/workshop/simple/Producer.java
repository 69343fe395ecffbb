package workshop.simple;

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

/** Sends each argument as a message, or three sample orders. */
public final class Producer {
    private static final List<String> SAMPLES = List.of("order 1: tea", "order 2: crème brûlée", "order 3: 绿茶");

    private final AtomicBoolean refused = new AtomicBoolean();
    private final Channel channel;

    /** One thread at a time may use a channel, and so a Producer. */
    public Producer(Channel channel) throws IOException {
        this.channel = channel;
        Hello.declare(channel);
        channel.confirmSelect(); // the broker now answers each publish
        channel.addReturnListener(message -> refused.set(true));
        // waitForConfirms alone can miss a refusal that arrives just as it starts to wait.
        channel.addConfirmListener((tag, multiple) -> {}, (tag, multiple) -> refused.set(true));
    }

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectPublisher("lesson01 producer")) {
                Producer producer = new Producer(connection.createChannel());
                for (String text : args.length == 0 ? SAMPLES : List.of(args)) {
                    producer.send(text);
                    System.out.println("Sent: " + text);
                }
            }
        });
    }

    /** Returns only once the broker has the message in the queue. */
    public void send(String text) throws IOException, InterruptedException, TimeoutException {
        // The default exchange, "", hands a message to the queue that the routing key names.
        channel.basicPublish(
                "", Hello.QUEUE, /* mandatory= */ true, MessageProperties.PERSISTENT_TEXT_PLAIN, text.getBytes(UTF_8));
        channel.waitForConfirmsOrDie(10_000);
        if (refused.getAndSet(false)) {
            throw new Problem(
                    "The message came back: the queue " + Hello.QUEUE + " is gone, or is full.", "run this again");
        }
    }
}
