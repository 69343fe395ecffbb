package workshop.durability.spring;

import com.rabbitmq.client.AuthenticationFailureException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.listener.ListenerContainerConsumerFailedEvent;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.amqp.rabbit.support.ConsumerCancelledException;
import org.springframework.core.NestedExceptionUtils;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.durability.Arguments;
import workshop.durability.Order;
import workshop.durability.Shop;
import workshop.durability.Warehouse;

/** The worker with spring-rabbit. Arguments: orders a second (10), prefetch (1). */
public final class SpringWorker {
    private static final Logger log = LoggerFactory.getLogger(SpringWorker.class);

    private SpringWorker() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            Arguments.atMost(2, args);
            Warehouse warehouse = new Warehouse(Arguments.number(args, 0, "orders per second", 10));
            int prefetch = Arguments.number(args, 1, "the prefetch", 1);
            Shop.declare(broker);
            CachingConnectionFactory connections = SpringConnections.open(broker, "lesson05 spring worker");
            CompletableFuture<Void> failed = new CompletableFuture<>();
            SimpleMessageListenerContainer container =
                    container(connections, prefetch, warehouse::pack, failed::completeExceptionally);
            try {
                container.start();
                System.out.println("Waiting for orders. Ctrl-C stops.");
                while (Program.stillRunningAfter(Duration.ofMillis(200))) {
                    if (failed.isDone()) {
                        failed.join(); // throws the cause
                    }
                }
            } finally {
                container.stop();
                connections.destroy();
            }
        });
    }

    /**
     * Not started yet. It reconnects by itself, and parks a message that is no order. If the work throws, or waiting
     * cannot help, it stops, hands back what it holds, and tells {@code onFailure} why.
     */
    public static SimpleMessageListenerContainer container(
            CachingConnectionFactory connections, int prefetch, Consumer<Order> work, Consumer<Throwable> onFailure) {
        SimpleMessageListenerContainer container = new SimpleMessageListenerContainer(connections);
        container.setQueueNames(Shop.ORDERS);
        container.setAcknowledgeMode(AcknowledgeMode.AUTO); // Spring acks once the listener has returned
        container.setPrefetchCount(prefetch);
        container.setMessageListener(message -> work.accept(read(message)));
        container.setDeBatchingEnabled(false); // a broken batch would fail before the listener, again and again
        container.setRecoveryInterval(1_000);
        container.setShutdownTimeout(30_000);
        container.setForceStop(true); // on stop, finish the current order and hand back the others
        stopOnFailure(container, onFailure);
        return container;
    }

    private static Order read(Message message) {
        String id = message.getMessageProperties().getMessageId();
        try {
            return Order.received(id, message.getBody());
        } catch (IllegalArgumentException unreadable) {
            log.warn("Parking message {} from {}: {}", id, Shop.ORDERS, unreadable.getMessage());
            throw new AmqpRejectAndDontRequeueException(unreadable);
        }
    }

    private static void stopOnFailure(SimpleMessageListenerContainer container, Consumer<Throwable> onFailure) {
        Consumer<Throwable> stop = cause -> {
            container.stop(() -> {}); // with a callback it does not wait, which here would be for itself
            onFailure.accept(cause);
        };
        // Left alone, Spring would retry a failing order for ever. Lesson 06 has better answers than stopping.
        container.setErrorHandler(e -> {
            if (!(e.getCause() instanceof AmqpRejectAndDontRequeueException)) {
                stop.accept(e);
            }
        });
        container.setJavaLangErrorHandler(onFailure::accept); // Spring stops by itself, but would also end the JVM
        // Spring takes a broker that hangs up while it boots for a wrong password. Only a clear refusal counts here.
        container.setPossibleAuthenticationFailureFatal(false);
        container.setApplicationEventPublisher(event -> {
            if (event instanceof ListenerContainerConsumerFailedEvent failure && failure.getThrowable() != null) {
                Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure.getThrowable());
                if (cause instanceof ConsumerCancelledException && isGone(container.getConnectionFactory())) {
                    stop.accept(new Problem("The listener stopped: the queue is gone.", "run this again"));
                } else if (failure.isFatal() || cause instanceof AuthenticationFailureException) {
                    stop.accept(cause);
                }
            }
        });
    }

    /** From RabbitMQ 4.3, a consumer timeout cancels the consumer too. Spring then rightly subscribes again. */
    private static boolean isGone(ConnectionFactory connections) {
        try {
            return new RabbitAdmin(connections).getQueueInfo(Shop.ORDERS) == null;
        } catch (AmqpException noConnection) {
            return false;
        }
    }
}
