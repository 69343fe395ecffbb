package workshop.idempotency.payments;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.StrictExceptionHandler;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.EnableRabbit;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.ListenerContainerConsumerFailedEvent;
import org.springframework.amqp.rabbit.support.ConsumerCancelledException;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.core.NestedExceptionUtils;
import redis.clients.jedis.RedisClient;
import workshop.common.Broker;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.idempotency.Payment;
import workshop.idempotency.RedisConsumer;
import workshop.idempotency.Store;
import workshop.idempotency.Topology;

/** The same guarantee from a {@code @RabbitListener}, one message at a time. It works with either store. */
@EnableRabbit
public final class SpringConsumer {
    private final Store store;
    private volatile boolean stopping;
    private volatile @Nullable String whyItStopped;

    SpringConsumer(Store store) {
        this.store = store;
    }

    public static void main(String[] args) {
        Program.run(broker -> {
            try (Connection connection = broker.connectPublisher("lesson07 declarations")) {
                Topology.declarePayments(connection.createChannel());
            }
            try (RedisClient redis = Redis.fromEnvironment();
                    AnnotationConfigApplicationContext spring = new AnnotationConfigApplicationContext()) {
                SpringConsumer consumer = new SpringConsumer(new PrintingStore(new RedisConsumer(redis, Store.WINDOW)));
                spring.registerBean(Broker.class, () -> broker);
                spring.registerBean(SpringConsumer.class, () -> consumer);
                spring.refresh();
                System.out.println("Waiting for payments. Ctrl-C stops.");
                while (Program.stillRunningAfter(Duration.ofMillis(200))) {
                    if (consumer.whyItStopped != null) {
                        throw new Problem(
                                "The listener stopped: " + consumer.whyItStopped, "mend that, and run this again");
                    }
                }
                consumer.stopping = true;
            }
        });
    }

    /** Spring acks when this returns. An exception parks the message. */
    @RabbitListener(queues = Topology.FOR_REDIS)
    void onPayment(Message message) {
        Payment payment = Payment.from(message.getMessageProperties().getMessageId(), message.getBody());
        try {
            if (store.applyPatiently(List.of(payment), () -> stopping).contains(Store.Result.REFUSED)) {
                throw new AmqpRejectAndDontRequeueException("the store refused " + payment);
            }
        } catch (Store.Unavailable | InterruptedException e) {
            throw new ImmediateRequeueAmqpException("stopping while the store is down", e);
        }
    }

    @EventListener
    void onFailure(ListenerContainerConsumerFailedEvent event) {
        var container = (AbstractMessageListenerContainer) event.getSource();
        // The broker cancels the consumers of a deleted queue. Spring would retry, with a stack trace each time.
        boolean gone = event.getThrowable() instanceof ConsumerCancelledException && hasNoQueue(container);
        if (event.isFatal() || gone) {
            container.stop(() -> {}); // with a callback it does not wait for this thread
            stop(gone ? "its queue is gone." : event.getReason() + ": " + event.getThrowable());
        }
    }

    /** From RabbitMQ 4.3, a consumer timeout cancels the consumer too. Spring then rightly subscribes again. */
    private static boolean hasNoQueue(AbstractMessageListenerContainer container) {
        try {
            return new RabbitAdmin(container.getConnectionFactory()).getQueueInfo(Topology.FOR_REDIS) == null;
        } catch (AmqpException noConnection) {
            return false;
        }
    }

    private void stop(String why) {
        whyItStopped = why;
        stopping = true;
    }

    @Bean
    CachingConnectionFactory connections(Broker broker) {
        ConnectionFactory client = broker.factory();
        client.setExceptionHandler(new StrictExceptionHandler() {
            @Override
            protected void log(String message, Throwable e) {
                LoggerFactory.getLogger(SpringConsumer.class).warn("{}: {}", message, e.toString());
                if (e instanceof OutOfMemoryError) { // on the client's own threads, where Spring does not see it
                    stop("it ran out of memory. Lower the prefetch, or raise -Xmx.");
                }
            }
        });
        CachingConnectionFactory connections = new CachingConnectionFactory(client);
        connections.setAddressResolver(broker::addresses);
        connections.setConnectionNameStrategy(factory -> "lesson07 Spring consumer");
        return connections;
    }

    @Bean
    SimpleRabbitListenerContainerFactory rabbitListenerContainerFactory(CachingConnectionFactory connections) {
        SimpleRabbitListenerContainerFactory containers = new SimpleRabbitListenerContainerFactory();
        containers.setConnectionFactory(connections);
        containers.setDefaultRequeueRejected(false); // by default, a message that throws comes straight back
        containers.setPrefetchCount(5); // it holds whole messages. By default 250, which may not fit in memory
        containers.setDeBatchingEnabled(false); // the parts of a batch share one id, so they would look like repeats
        containers.setRecoveryInterval(500L);
        containers.setFailedDeclarationRetryInterval(1_000L);
        // After an Error, Spring would end the JVM without naming it.
        containers.setContainerCustomizer(container -> container.setJavaLangErrorHandler(e -> stop(e.toString())));
        containers.setErrorHandler(e -> LoggerFactory.getLogger(SpringConsumer.class)
                .warn(
                        "Rejecting a message: {}",
                        NestedExceptionUtils.getMostSpecificCause(e).getMessage()));
        return containers;
    }
}
