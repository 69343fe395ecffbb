package workshop.common;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Command;
import com.rabbitmq.client.TrafficListener;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * RabbitMQ 4.2.5 takes up to a second to write a new quorum queue's name to disk. Killed before that, it forgets the
 * queue, and the messages that it has confirmed. A client cannot tell how old a queue is. So when a program declares a
 * quorum queue for the first time, its publishes are held back until that second is surely over.
 */
final class NewQueueGuard implements TrafficListener {
    /** The quorum queues that this program has asked for, and whether the broker has answered. */
    private final Map<String, Boolean> answered = new ConcurrentHashMap<>();

    private volatile CompletableFuture<Boolean> onDisk = CompletableFuture.completedFuture(true);

    @Override
    public void write(Command command) {
        if (command.getMethod() instanceof AMQP.Basic.Publish) {
            onDisk.join();
        } else if (command.getMethod() instanceof AMQP.Queue.Delete delete) {
            answered.remove(delete.getQueue());
        } else if (command.getMethod() instanceof AMQP.Queue.Declare declare
                && declare.getArguments() != null
                && "quorum".equals(declare.getArguments().get("x-queue-type"))) {
            answered.putIfAbsent(declare.getQueue(), false);
        }
    }

    @Override
    public void read(Command command) {
        if (command.getMethod() instanceof AMQP.Queue.DeclareOk ok && answered.replace(ok.getQueue(), false, true)) {
            onDisk = new CompletableFuture<Boolean>().completeOnTimeout(true, 1_500, MILLISECONDS);
        }
    }
}
