package workshop.boot.orders;

import org.springframework.amqp.core.TopicExchange;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** Takes orders over HTTP, and announces each of them through an outbox. */
@SpringBootApplication
@EnableConfigurationProperties(OutboxProperties.class)
public class Orders {
    public static void main(String[] args) {
        new SpringApplicationBuilder(Orders.class).profiles("orders").run(args);
    }

    /** Boot declares it on each new connection. The queues belong to the services that read them. */
    @Bean
    TopicExchange events() {
        return new TopicExchange("lesson09.orders");
    }
}
