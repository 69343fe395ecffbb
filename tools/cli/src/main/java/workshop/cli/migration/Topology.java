package workshop.cli.migration;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Asks about a broker's queues, and declares new ones so that a crash cannot spoil them. */
record Topology(Connection connection) {
    private static final long MILLIS_UNTIL_SAVED = 1_500;

    private interface Request {
        void send(Channel channel) throws IOException;
    }

    boolean exists(Queue queue) throws IOException {
        return !fails(AMQP.NOT_FOUND, channel -> channel.queueDeclarePassive(queue.name()));
    }

    boolean existsWithOtherArguments(Queue queue) throws IOException {
        return exists(queue) && fails(AMQP.PRECONDITION_FAILED, queue::declare);
    }

    /** The lock is an exclusive queue, which belongs to one connection and ends with it. */
    boolean tryLock(String name) throws IOException {
        return !fails(
                AMQP.RESOURCE_LOCKED,
                channel -> channel.queueDeclare(
                        name, /* durable= */ false, /* exclusive= */ true, /* autoDelete= */ false, Map.of()));
    }

    /**
     * If RabbitMQ 4.2 is killed in a quorum queue's first second, the queue comes back with no leader and never works.
     * So an exchange marks each queue for as long as it is that new, and a later run replaces a marked, unused queue.
     */
    void declareAndWaitUntilSaved(Channel channel, List<Queue> queues) throws IOException, InterruptedException {
        for (Queue queue : queues) {
            if (!exists(queue)) {
                channel.exchangeDeclare(mark(queue), BuiltinExchangeType.FANOUT, /* durable= */ true);
            } else if (isMarked(queue)) {
                AMQP.Queue.DeclareOk found = channel.queueDeclarePassive(queue.name());
                if (found.getMessageCount() == 0 && found.getConsumerCount() == 0) {
                    channel.queueDelete(queue.name());
                }
            }
            queue.declare(channel);
        }
        Thread.sleep(MILLIS_UNTIL_SAVED);
        for (Queue queue : queues) {
            channel.exchangeDelete(mark(queue));
        }
    }

    private static String mark(Queue queue) {
        return queue.name() + ".is-new";
    }

    private boolean isMarked(Queue queue) throws IOException {
        return !fails(AMQP.NOT_FOUND, channel -> channel.exchangeDeclarePassive(mark(queue)));
    }

    /** Whether the broker refuses the request with that code. A refusal closes the channel, so each gets its own. */
    private boolean fails(int replyCode, Request request) throws IOException {
        Channel channel = connection.createChannel();
        try {
            request.send(channel);
            return false;
        } catch (IOException e) {
            if (e.getCause() instanceof ShutdownSignalException signal
                    && signal.getReason() instanceof AMQP.Channel.Close close
                    && close.getReplyCode() == replyCode) {
                return true;
            }
            throw e;
        } finally {
            channel.abort();
        }
    }
}
