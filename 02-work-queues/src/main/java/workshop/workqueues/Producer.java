package workshop.workqueues;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import workshop.common.Problem;
import workshop.common.Program;

/** Sends each argument as a task, or four sample orders. */
public final class Producer {
    private static final List<String> SAMPLES = List.of("order 1", "order 2", "order 3", "order 4");

    private final AtomicBoolean refused = new AtomicBoolean();
    private final Channel channel;

    /** One thread at a time may use a channel, and so a Producer. */
    public Producer(Channel channel) throws IOException {
        this.channel = channel;
        Tasks.declare(channel);
        channel.confirmSelect();
        channel.addReturnListener(message -> refused.set(true));
        // waitForConfirms alone can miss a refusal that arrives just as it starts to wait.
        channel.addConfirmListener((tag, multiple) -> {}, (tag, multiple) -> refused.set(true));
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
    public void send(String task) throws IOException, InterruptedException, TimeoutException {
        AMQP.BasicProperties properties = MessageProperties.PERSISTENT_TEXT_PLAIN
                .builder()
                .messageId(UUID.randomUUID().toString()) // names the task in logs and among the failed tasks
                .build();
        channel.basicPublish("", Tasks.QUEUE, /* mandatory= */ true, properties, task.getBytes(UTF_8));
        channel.waitForConfirmsOrDie(10_000);
        if (refused.getAndSet(false)) {
            throw new Problem(
                    "The task came back: the queue " + Tasks.QUEUE + " is gone, or is full.", "run this again");
        }
    }
}
