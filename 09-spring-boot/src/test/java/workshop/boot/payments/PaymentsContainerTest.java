package workshop.boot.payments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.boot.testcontainers.service.connection.ServiceConnection;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.util.Assert;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.postgresql.PostgreSQLContainer;
import org.testcontainers.rabbitmq.RabbitMQContainer;

/** Payments, on real servers. It uses nothing from the workshop's tools, so you can paste it into your own project. */
@SpringBootTest(properties = {"payments.retry-delays=50ms,100ms", "spring.rabbitmq.listener.simple.concurrency=1"})
@ActiveProfiles("payments")
@Testcontainers(disabledWithoutDocker = true)
@DirtiesContext // stops the service with its containers
class PaymentsContainerTest {
    @Container
    @ServiceConnection
    static final RabbitMQContainer RABBIT = new RabbitMQContainer("rabbitmq:4.2.5-management");

    @Container
    @ServiceConnection
    static final PostgreSQLContainer POSTGRES = new PostgreSQLContainer("postgres:18.6");

    @TestConfiguration
    static class Provider {
        @Bean
        @Primary
        PaymentGateway failsForOneOrder() {
            return (key, order) -> Assert.state(!order.orderId().equals("order-2"), "no answer");
        }
    }

    @Autowired
    RabbitTemplate rabbit;

    @Autowired
    JdbcClient jdbc;

    @Test
    void aRepeatIsBookedOnceAndACallThatKeepsFailingIsParked() {
        rabbit.invoke(channel -> {
            Stream.of("order-1", "order-1", "order-2")
                    .forEach(order -> channel.send("lesson09.orders", "order.placed", event(order)));
            return true;
        });

        // There is one listener thread, so it has finished with both copies before it parks the order behind them.
        Message parked = rabbit.receive("lesson09.payments.parked", 30_000);

        assertThat(parked.getMessageProperties().getMessageId()).isEqualTo("event-of-order-2");
        assertThat(jdbc.sql("SELECT order_id FROM payments").query(String.class).list())
                .containsExactly("order-1");
    }

    private static Message event(String order) {
        String json = """
                {"type": "order.placed", "version": 1, "orderId": "%s", "customer": "customer-1", "cents": 1250}""";
        return MessageBuilder.withBody(json.formatted(order).getBytes(UTF_8))
                .setContentType("application/json")
                .setMessageId("event-of-" + order)
                .build();
    }
}
