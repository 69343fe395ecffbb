package workshop.durability;

import java.time.Duration;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.core.AcknowledgeMode;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.listener.ListenerContainerConsumerFailedEvent;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.amqp.rabbit.support.ConsumerCancelledException;
import workshop.common.Problem;
import workshop.common.Program;

/** {@link Worker} with spring-rabbit. Arguments: orders a second (10), prefetch (1). */
public final class SpringWorker {
    private static final Logger log = LoggerFactory.getLogger(SpringWorker.class);

    private SpringWorker() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            Arguments.atMost(2, args);
            Consumer<Order> work = Worker.pack(Arguments.number(args, 0, "orders per second", 10));
            int prefetch = Arguments.number(args, 1, "the prefetch", 1);
            Shop.declare(broker, Shop.ORDERS);
            CachingConnectionFactory connections = SpringConnections.open(broker, "lesson05 spring worker");
            SimpleMessageListenerContainer container = container(connections, prefetch, work);
            try {
                container.start();
                System.out.println("Waiting for orders. Ctrl-C stops.");
                while (Program.stillRunningAfter(Duration.ofMillis(200))) {
                    if (!container.isActive()) {
                        throw new Problem(
                                "The listener stopped: an order failed, or the queue is gone.", "run this again");
                    }
                }
            } finally {
                container.stop();
                connections.destroy();
            }
        });
    }

    /** Not started yet. It reconnects by itself. If the work throws, it stops and hands back what it holds. */
    static SimpleMessageListenerContainer container(
            CachingConnectionFactory connections, int prefetch, Consumer<Order> work) {
        SimpleMessageListenerContainer container = new SimpleMessageListenerContainer(connections);
        container.setQueueNames(Shop.ORDERS);
        container.setAcknowledgeMode(AcknowledgeMode.AUTO); // Spring acks once the listener has returned
        container.setPrefetchCount(prefetch);
        container.setMessageListener(message ->
                work.accept(Order.received(message.getMessageProperties().getMessageId(), message.getBody())));
        container.setShutdownTimeout(30_000);
        container.setForceStop(true); // on stop, finish the current order and hand back the others
        // Left alone, Spring would retry a failing order for ever. Lesson 06 has better answers than stopping.
        container.setErrorHandler(e -> {
            log.error("An order failed, so the listener stops", e);
            container.stop(() -> {}); // with a callback it does not wait, which here would be for itself
        });
        // The broker cancels the consumers of a deleted queue. Spring would retry, with a stack trace each time.
        container.setApplicationEventPublisher(event -> {
            if (event instanceof ListenerContainerConsumerFailedEvent failure
                    && failure.getThrowable() instanceof ConsumerCancelledException) {
                container.stop(() -> {});
            }
        });
        return container;
    }
}
