package workshop.bench;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.modulith.events.ApplicationModuleListener;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;
import workshop.boot.orders.Order;

/** Lesson 09's Orders with Spring Modulith's JDBC event registry in place of the outbox. Modulith makes its own table. */
@EnableAutoConfiguration
class ModulithOrders {
    record Placed(UUID messageId, OrderEvent event) {}

    private final JdbcClient jdbc;
    private final ApplicationEventPublisher events;
    private final RabbitTemplate rabbit;
    private final JsonMapper json;

    ModulithOrders(JdbcClient jdbc, ApplicationEventPublisher events, RabbitTemplate rabbit, JsonMapper json) {
        this.jdbc = jdbc;
        this.events = events;
        this.rabbit = rabbit;
        this.json = json;
    }

    @Transactional
    public void place(Order order) {
        int inserted = jdbc.sql("INSERT INTO orders (id, customer, cents) VALUES (?, ?, ?) ON CONFLICT (id) DO NOTHING")
                .params(order.id(), order.customer(), order.cents())
                .update();
        if (inserted == 1) {
            events.publishEvent(new Placed(UUID.randomUUID(), OrderEvent.of(order)));
        }
    }

    /** By default it would hold a transaction, and so a connection of the pool, while it waits. */
    @ApplicationModuleListener(propagation = Propagation.NOT_SUPPORTED)
    public void publish(Placed placed) throws InterruptedException, ExecutionException, TimeoutException {
        MessageProperties properties = new MessageProperties();
        properties.setMessageId(placed.messageId().toString());
        properties.setContentType(MessageProperties.CONTENT_TYPE_JSON);
        properties.setType(OrderEvent.TYPE);
        CorrelationData answer = new CorrelationData(placed.messageId().toString());
        Message message = new Message(json.writeValueAsBytes(placed.event()), properties);
        rabbit.send(OrderEvent.EXCHANGE, OrderEvent.TYPE, message, answer);
        Assert.state(answer.getFuture().get(10, SECONDS).ack() && answer.getReturned() == null, "No queue took it");
    }
}
