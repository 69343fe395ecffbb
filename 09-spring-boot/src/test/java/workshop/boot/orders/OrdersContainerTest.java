package workshop.boot.orders;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import org.springframework.amqp.core.TopicExchange;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.boot.testcontainers.service.connection.ServiceConnection;
import org.springframework.http.MediaType;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.ActiveProfiles;
import org.springframework.web.client.RestClient;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.postgresql.PostgreSQLContainer;
import org.testcontainers.rabbitmq.RabbitMQContainer;

/** Orders, on real servers. It uses nothing from the workshop's tools, so you can paste it into your own project. */
@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT)
@ActiveProfiles("orders")
@Testcontainers(disabledWithoutDocker = true)
@DirtiesContext // stops the service with its containers
class OrdersContainerTest {
    @Container
    @ServiceConnection
    static final RabbitMQContainer RABBIT = new RabbitMQContainer("rabbitmq:4.2.5-management");

    @Container
    @ServiceConnection
    static final PostgreSQLContainer POSTGRES = new PostgreSQLContainer("postgres:18.6");

    @LocalServerPort
    int port;

    @Autowired
    AmqpAdmin admin;

    @Autowired
    RabbitTemplate rabbit;

    @Autowired
    TopicExchange events;

    @Autowired
    JdbcClient jdbc;

    @Test
    void anOrderThatIsSentTwiceIsAnnouncedOnce() {
        Queue queue = QueueBuilder.durable("test").build();
        admin.declareQueue(queue);
        admin.declareBinding(BindingBuilder.bind(queue).to(events).with("order.placed"));

        assertThat(post(new Order("order-1", "customer-1", 1250))).isEqualTo(201);
        assertThat(post(new Order("order-1", "customer-1", 1250))).isEqualTo(200);

        await().atMost(30, SECONDS)
                .until(() ->
                        jdbc.sql("SELECT id FROM outbox").query().listOfRows().isEmpty());
        assertThat(rabbit.receive("test").getBody()).asString(UTF_8).contains("\"orderId\":\"order-1\"");
        assertThat(rabbit.receive("test")).isNull();
    }

    private int post(Order order) {
        return RestClient.create("http://127.0.0.1:" + port)
                .post()
                .uri("/orders")
                .contentType(MediaType.APPLICATION_JSON)
                .body(order)
                .retrieve()
                .toBodilessEntity()
                .getStatusCode()
                .value();
    }
}
