package workshop.workqueues;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.common.Subscription;

/** Packs orders until Ctrl-C. Run several. The argument is how many milliseconds one takes, by default 1000. */
public final class Worker {
    private static final Logger log = LoggerFactory.getLogger(Worker.class);

    private Worker() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            int millis = millisPerTask(args);
            try (Connection connection = broker.connectConsumer("lesson02 worker")) {
                Subscription subscription = consume(connection.createChannel(), task -> pack(task, millis));
                System.out.println("Waiting for tasks as process "
                        + ProcessHandle.current().pid() + ". Ctrl-C stops.");
                Program.awaitCtrlC(subscription);
            }
        });
    }

    /** Acknowledges a task only once it is done, so a crash hands it to another worker. */
    public static Subscription consume(Channel channel, Consumer<Task> work) throws IOException {
        return consume(channel, Duration.ofSeconds(1), work);
    }

    /** The same, with your own pause after a failure. */
    public static Subscription consume(Channel channel, Duration pause, Consumer<Task> work) throws IOException {
        Tasks.declare(channel);
        channel.basicQos(1); // the prefetch: no new task until this one is acknowledged
        Subscription subscription = new Subscription(channel, Tasks.QUEUE, (consumerTag, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            try {
                work.accept(Task.from(delivery));
            } catch (RuntimeException | StackOverflowError e) {
                log.warn("Task {} from {} failed", delivery.getProperties().getMessageId(), Tasks.QUEUE, e);
                sleep(pause); // or a short outage would use up all four tries at once
                channel.basicReject(tag, /* requeue= */ true); // the queue's delivery limit ends the retries
                return;
            }
            channel.basicAck(tag, /* multiple= */ false);
        });
        channel.basicConsume(Tasks.QUEUE, /* autoAck= */ false, subscription);
        return subscription;
    }

    /** Stands in for real work. An order that says "no address" always fails. */
    static void pack(Task task, int millis) {
        System.out.println("Packing: " + task.text() + (task.redelivered() ? " (redelivered)" : ""));
        if (task.text().contains("no address")) {
            throw new NoAddress();
        }
        sleep(Duration.ofMillis(millis));
        System.out.println("Done: " + task.text());
    }

    private static void sleep(Duration time) {
        try {
            Thread.sleep(time.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("the worker was interrupted", e);
        }
    }

    private static int millisPerTask(String[] args) {
        String given = args.length == 0 ? "1000" : String.join(" ", args);
        if (!given.matches("\\d{1,6}")) {
            throw new Problem(
                    "'" + given + "' is not a number of milliseconds from 0 to 999999.",
                    "say how long one task takes, as in Worker 5000, or give no argument");
        }
        return Integer.parseInt(given);
    }

    /** A failure that we expect, so the log needs no stack trace for it. */
    private static final class NoAddress extends RuntimeException {
        NoAddress() {
            super("nowhere to ship to", null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
        }
    }
}
