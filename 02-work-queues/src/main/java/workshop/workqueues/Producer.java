package workshop.workqueues;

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

/** Sends each argument as a task, or four sample orders. */
public final class Producer {
    private static final List<String> SAMPLES = List.of("order 1", "order 2", "order 3", "order 4");

    private final AtomicBoolean returned = new AtomicBoolean();
    private final Channel channel;

    /** One thread at a time may use a channel, and so a Producer. */
    Producer(Channel channel) throws IOException {
        this.channel = channel;
        Tasks.declare(channel);
        channel.confirmSelect();
        channel.addReturnListener(message -> returned.set(true));
    }

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectPublisher("lesson02 producer")) {
                Producer producer = new Producer(connection.createChannel());
                for (String task : args.length == 0 ? SAMPLES : List.of(args)) {
                    producer.send(task);
                    System.out.println("Sent: " + task);
                }
            }
        });
    }

    /** Returns only once the broker has the task in the queue. */
    void send(String task) throws IOException, InterruptedException, TimeoutException {
        channel.basicPublish(
                "", Tasks.QUEUE, /* mandatory= */ true, MessageProperties.PERSISTENT_TEXT_PLAIN, task.getBytes(UTF_8));
        channel.waitForConfirmsOrDie(10_000);
        if (returned.getAndSet(false)) {
            throw new Problem("The queue " + Tasks.QUEUE + " is gone, so the task came back.", "run this again");
        }
    }
}
