package workshop.common;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Command;
import com.rabbitmq.client.TrafficListener;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * RabbitMQ 4.2.5 takes up to a second to write a new quorum queue's name to disk. Killed before that, it forgets the
 * queue, and the messages that it has confirmed. A client cannot tell how old a queue is. So after a program declares a
 * quorum queue that may be new, publishes that could reach it are held back until that second is surely over.
 */
final class NewQueueGuard implements TrafficListener {
    static final CompletableFuture<?> NO_WAIT = CompletableFuture.completedFuture(true);

    private final Map<String, CompletableFuture<?>> quorumQueues = new ConcurrentHashMap<>();
    private final Set<String> answered = ConcurrentHashMap.newKeySet();
    private volatile CompletableFuture<?> boundQueues = NO_WAIT;

    /** Completes when a message that is published now can reach no queue that is too new. */
    CompletableFuture<?> whenSafe(String exchange, String routingKey) {
        return exchange.isEmpty() ? quorumQueues.getOrDefault(routingKey, NO_WAIT) : boundQueues;
    }

    @Override
    public void write(Command command) {
        if (command.getMethod() instanceof AMQP.Basic.Publish publish) {
            whenSafe(publish.getExchange(), publish.getRoutingKey()).join();
        } else if (command.getMethod() instanceof AMQP.Queue.Bind bind) {
            synchronized (this) {
                boundQueues = CompletableFuture.allOf(boundQueues, whenSafe("", bind.getQueue()));
            }
        } else if (command.getMethod() instanceof AMQP.Queue.Declare declare
                && declare.getArguments() != null
                && "quorum".equals(declare.getArguments().get("x-queue-type"))) {
            quorumQueues.putIfAbsent(declare.getQueue(), NO_WAIT);
        }
    }

    @Override
    public void read(Command command) {
        if (command.getMethod() instanceof AMQP.Queue.DeclareOk queue) {
            // One that we have waited for before may have been deleted since. Then it is empty and has no consumers.
            boolean idle = queue.getMessageCount() == 0 && queue.getConsumerCount() == 0;
            if (quorumQueues.containsKey(queue.getQueue()) && (answered.add(queue.getQueue()) || idle)) {
                var wait = new CompletableFuture<Boolean>().completeOnTimeout(true, 1_500, MILLISECONDS);
                quorumQueues.put(queue.getQueue(), wait);
            }
        }
    }
}
