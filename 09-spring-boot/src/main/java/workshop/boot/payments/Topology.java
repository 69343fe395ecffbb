package workshop.boot.payments;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.Declarable;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.DirectExchange;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.core.TopicExchange;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitAdmin;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.rabbitmq.autoconfigure.RabbitTemplateCustomizer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The queues of Payments. Boot declares them on each new connection. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(PaymentsProperties.class)
class Topology {
    /** Reaches each of our queues by its name. The right to use the default exchange would reach everybody's. */
    static final String MOVES = "lesson09.payments.moves";

    static final String PARKED = "lesson09.payments.parked";

    @Bean
    Declarables queues(PaymentsProperties properties) {
        // No delivery limit: it counts a crash against every message that the consumer held, good or bad. See Suspects.
        Queue work = deadLettering(properties.queue(), PARKED).deliveryLimit(-1).build();
        // Nor here, where it would count each look at a message, and then drop it.
        Queue parked = QueueBuilder.durable(PARKED).quorum().deliveryLimit(-1).build();
        List<Queue> queues = new ArrayList<>(List.of(work, parked));
        for (Duration delay : properties.retryDelays()) {
            queues.add(deadLettering(properties.retryQueue(delay), work.getName())
                    .withArgument("x-message-ttl", delay.toMillis())
                    .build());
        }

        TopicExchange orders = new TopicExchange("lesson09.orders");
        DirectExchange moves = new DirectExchange(MOVES);
        List<Declarable> all = new ArrayList<>(List.of(orders, moves));
        all.addAll(queues);
        queues.forEach(queue -> all.add(BindingBuilder.bind(queue).to(moves).withQueueName()));
        all.add(BindingBuilder.bind(work).to(orders).with(OrderReader.TYPE));
        return new Declarables(all);
    }

    /** Boot's own admin would repeat a declaration that fails for 15 seconds, before it says why. */
    @Bean
    AmqpAdmin amqpAdmin(ConnectionFactory connections) {
        RabbitAdmin admin = new RabbitAdmin(connections);
        admin.setRetryTemplate(null);
        return admin;
    }

    /** A memory alarm blocks a connection that publishes. The listener's acks must still get through. */
    @Bean
    RabbitTemplateCustomizer separatePublisherConnection() {
        return template -> template.setUsePublisherConnection(true);
    }

    /** A queue that keeps each dead letter until the target has confirmed it. */
    private static QueueBuilder deadLettering(String name, String target) {
        return QueueBuilder.durable(name)
                .quorum()
                .deadLetterExchange(MOVES)
                .deadLetterRoutingKey(target)
                .withArgument("x-dead-letter-strategy", "at-least-once")
                .overflow(QueueBuilder.Overflow.rejectPublish);
    }
}
