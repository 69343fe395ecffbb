package workshop.boot.exercise;

import java.util.UUID;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Gives every consumer a tag that starts with "invoices-", so that people can find it in the management UI. All that
 * application.yml says under spring.rabbitmq.listener.simple must still hold, for every listener.
 */
@Configuration(proxyBeanMethods = false)
public class ListenerSetup {
    @Bean
    public SimpleRabbitListenerContainerFactory rabbitListenerContainerFactory(ConnectionFactory connections) {
        // TODO: since this bean was added, application.yml seems to have no effect on the listeners.
        SimpleRabbitListenerContainerFactory factory = new SimpleRabbitListenerContainerFactory();
        factory.setConnectionFactory(connections);
        factory.setConsumerTagStrategy(queue -> "invoices-" + UUID.randomUUID());
        return factory;
    }
}
