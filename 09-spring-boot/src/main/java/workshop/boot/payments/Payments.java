package workshop.boot.payments;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.core.MessageListenerContainer;
import org.springframework.amqp.core.QueueInformation;
import org.springframework.amqp.rabbit.config.ContainerCustomizer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.EnableScheduling;

/** Charges each order that Orders announces, and books it once. */
@SpringBootApplication
@EnableScheduling
public class Payments {
    public static void main(String[] args) {
        new SpringApplicationBuilder(Payments.class).profiles("payments").run(args);
    }

    /** What has no property. A customizer leaves Boot's factory, and so spring.rabbitmq.listener.*, in force. */
    @Bean
    ContainerCustomizer<SimpleMessageListenerContainer> listenerSettings() {
        return container -> {
            // Gather a batch for 5 ms. The container looks at that clock only after each receive.
            container.setBatchReceiveTimeout(5);
            container.setReceiveTimeout(25);
            container.setShutdownTimeout(20_000);
            container.setMismatchedQueuesFatal(true);
            // A connection that is cut during the login looks like a wrong password.
            container.setPossibleAuthenticationFailureFatal(false);
            container.setMessagePropertiesConverter(new TolerantPropertiesConverter());
        };
    }

    /** A container that meets a fatal error stops for good, while the process lives on. Only a restart helps. */
    @Bean
    HealthIndicator listenerHealthIndicator(RabbitListenerEndpointRegistry listeners) {
        return () -> listeners.getListenerContainers().stream().allMatch(MessageListenerContainer::isRunning)
                ? Health.up().build()
                : Health.down().build();
    }

    /** Boot's "rabbit" is up as soon as there is a connection, even if the queue is missing or forbidden. */
    @Bean
    HealthIndicator queueHealthIndicator(AmqpAdmin admin, PaymentsProperties properties) {
        return () -> {
            try {
                QueueInformation queue = admin.getQueueInfo(properties.queue());
                return (queue != null && queue.getConsumerCount() > 0 ? Health.up() : Health.down()).build();
            } catch (AmqpException e) {
                return Health.down(e).build();
            }
        };
    }

    @Bean
    Gauge parkedMessages(AmqpAdmin admin, MeterRegistry meters) {
        return Gauge.builder("payments.parked", () -> {
                    QueueInformation queue = admin.getQueueInfo(Topology.PARKED);
                    return queue == null ? Double.NaN : queue.getMessageCount();
                })
                .register(meters);
    }
}
