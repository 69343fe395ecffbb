package workshop.deadletter.spring;

import com.rabbitmq.client.Connection;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.MessageListenerContainer;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.listener.ListenerExecutionFailedException;
import org.springframework.amqp.rabbit.annotation.EnableRabbit;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.NestedExceptionUtils;
import redis.clients.jedis.RedisClient;
import workshop.common.Broker;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.deadletter.Topology;
import workshop.deadletter.deadline.Orders;
import workshop.deadletter.parcel.Courier;
import workshop.deadletter.parcel.DemoCourier;
import workshop.deadletter.retry.PatientPublisher;
import workshop.deadletter.retry.Retry;

/** The canceller and the shipper in one Spring application, until Ctrl-C. */
@Configuration(proxyBeanMethods = false)
@EnableRabbit
public class SpringShop {
    private static final Logger log = LoggerFactory.getLogger(SpringShop.class);

    public static void main(String[] args) {
        Program.run(broker -> {
            Courier courier = new DemoCourier(args);
            // Spring declares these too, but buries a missing broker or a clashing queue in retries and stack traces.
            try (Connection connection = broker.connectPublisher("lesson06 topology")) {
                Topology.SHOP.declare(connection.createChannel());
            }
            try (RedisClient redis = Redis.fromEnvironment();
                    AnnotationConfigApplicationContext context =
                            start(broker, Topology.SHOP, new Orders(redis), courier)) {
                System.out.println("Waiting for deadlines and parcels. Ctrl-C stops.");
                RabbitListenerEndpointRegistry listeners = context.getBean(RabbitListenerEndpointRegistry.class);
                while (Program.stillRunningAfter(Duration.ofSeconds(1))) {
                    if (!listeners.getListenerContainers().stream().allMatch(MessageListenerContainer::isRunning)) {
                        throw new Problem("A listener stopped.", "mend the cause logged above, and run this again");
                    }
                }
            }
        });
    }

    public static AnnotationConfigApplicationContext start(
            Broker broker, Topology topology, Orders orders, Courier courier) {
        AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext();
        context.registerBean(Broker.class, () -> broker);
        context.registerBean(Declarables.class, () -> SpringTopology.of(topology));
        context.registerBean(Orders.class, () -> orders);
        context.registerBean(Retry.class, () -> new Retry(courier, topology.retryDelays()));
        context.register(SpringShop.class, Listeners.class);
        context.refresh();
        return context;
    }

    @Bean
    CachingConnectionFactory connections(Broker broker) {
        CachingConnectionFactory connections = new CachingConnectionFactory(broker.factory());
        connections.setAddresses(broker.toString());
        connections.setConnectionNameStrategy(factory -> "lesson06 spring");
        return connections;
    }

    /** Declares the topology at the start, and again on each new connection. */
    @Bean(initMethod = "initialize")
    RabbitAdmin admin(CachingConnectionFactory connections) {
        return new RabbitAdmin(connections);
    }

    @Bean
    PatientPublisher copies(Broker broker) {
        return new PatientPublisher(broker, "lesson06 spring retries");
    }

    @Bean
    SimpleRabbitListenerContainerFactory rabbitListenerContainerFactory(CachingConnectionFactory connections) {
        SimpleRabbitListenerContainerFactory containers = new SimpleRabbitListenerContainerFactory();
        containers.setConnectionFactory(connections);
        containers.setPrefetchCount(1);
        containers.setReceiveTimeout(100L); // an idle listener notices Ctrl-C this soon
        containers.setRecoveryInterval(1_000L); // between two tries to connect again
        containers.setDefaultRequeueRejected(false); // the default requeues at once
        containers.setForceStop(true); // on Ctrl-C, take no message after the one in hand
        containers.setDeBatchingEnabled(false); // a broken batch would fail before the listener, and stop it
        containers.setContainerCustomizer(container -> {
            container.setMessagePropertiesConverter(new ExactProperties());
            container.setJavaLangErrorHandler(error -> log.error("A listener stopped", error));
        });
        containers.setErrorHandler(SpringShop::logFailure);
        return containers;
    }

    private static void logFailure(Throwable failure) {
        if (failure.getCause() instanceof ImmediateRequeueAmqpException stopping) {
            log.warn("Handing a message back: {}", stopping.getMessage());
        } else if (failure instanceof ListenerExecutionFailedException failed && failed.getFailedMessage() != null) {
            MessageProperties message = failed.getFailedMessage().getMessageProperties();
            Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
            log.warn("Parking {} from {}: {}", message.getMessageId(), message.getConsumerQueue(), cause.toString());
        } else {
            log.warn("A listener failed", failure);
        }
    }
}
