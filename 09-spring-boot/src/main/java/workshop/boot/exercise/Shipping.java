package workshop.boot.exercise;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Consumer;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Ships parcels. The application has spring.rabbitmq.listener.simple.retry.enabled=true, with two retries, and has
 * confirms and returns turned on. A parcel that still fails must end in the parking queue, unchanged. It must not be lost
 * even if that queue cannot take it just then. Both queues stay quorum queues.
 */
@Configuration(proxyBeanMethods = false)
public class Shipping {
    public static final String PARCELS = "lesson09.parcels";
    public static final String PARKED = "lesson09.parcels.parked";

    private final Consumer<String> carrier;

    public Shipping(Consumer<String> carrier) {
        this.carrier = carrier;
    }

    @Bean
    public Queue parcels() {
        // TODO: a parcel that fails three times is in no queue afterwards.
        return QueueBuilder.durable(PARCELS).quorum().build();
    }

    @Bean
    public Queue parked() {
        return QueueBuilder.durable(PARKED).quorum().deliveryLimit(-1).build();
    }

    @RabbitListener(queues = PARCELS)
    public void ship(Message parcel) {
        carrier.accept(new String(parcel.getBody(), UTF_8));
    }
}
