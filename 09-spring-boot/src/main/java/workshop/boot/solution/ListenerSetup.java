package workshop.boot.solution;

import java.util.UUID;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.ConnectionFactory;
import org.springframework.boot.rabbitmq.autoconfigure.SimpleRabbitListenerContainerFactoryConfigurer;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/**
 * Gives every consumer a tag that starts with "invoices-", so that people can find it in the management UI. All that
 * application.yml says under spring.rabbitmq.listener.simple must still hold, for every listener.
 */
@Configuration(proxyBeanMethods = false)
public class ListenerSetup {
    @Bean
    public SimpleRabbitListenerContainerFactory rabbitListenerContainerFactory(
            ConnectionFactory connections, SimpleRabbitListenerContainerFactoryConfigurer configurer) {
        SimpleRabbitListenerContainerFactory factory = new SimpleRabbitListenerContainerFactory();
        configurer.configure(factory, connections);
        factory.setConsumerTagStrategy(queue -> "invoices-" + UUID.randomUUID());
        return factory;
    }
}
