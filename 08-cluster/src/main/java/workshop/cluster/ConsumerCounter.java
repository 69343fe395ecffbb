package workshop.cluster;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.OptionalLong;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Broker;

/** Counts a queue's consumers over AMQP. The management API knows them only while its metrics collector is on. */
final class ConsumerCounter implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(ConsumerCounter.class);

    private final Broker broker;
    private @Nullable Connection connection;
    private boolean hasWarned;

    ConsumerCounter(Broker broker) {
        this.broker = broker;
    }

    /** Empty if the broker did not say. */
    OptionalLong count(String queue) {
        try (Channel channel = connection().createChannel()) {
            return OptionalLong.of(channel.consumerCount(queue));
        } catch (IOException | TimeoutException | ShutdownSignalException e) {
            if (!hasWarned) {
                log.warn("Cannot count the consumers of {} over AMQP at {}", queue, broker, e);
                hasWarned = true;
            }
            return OptionalLong.empty();
        }
    }

    private Connection connection() throws IOException, TimeoutException {
        if (connection == null || !connection.isOpen()) {
            connection = broker.factory().newConnection(broker.addresses(), "lesson08 monitor");
        }
        return connection;
    }

    @Override
    public void close() {
        if (connection != null) {
            connection.abort(1_000);
        }
    }
}
