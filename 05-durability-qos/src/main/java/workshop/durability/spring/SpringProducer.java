package workshop.durability.spring;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Objects;
import java.util.function.Consumer;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.core.MessageDeliveryMode;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory.ConfirmType;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import workshop.common.Outcome;
import workshop.common.Outcome.Status;
import workshop.common.Program;
import workshop.durability.Arguments;
import workshop.durability.Order;
import workshop.durability.Shop;

/** The producer with spring-rabbit, one confirm at a time. Argument: how many orders (5). */
public final class SpringProducer implements AutoCloseable {
    private final CachingConnectionFactory connections;
    private final RabbitTemplate template;

    /** The callbacks see every send of the template, which suits logs and metrics. */
    public SpringProducer(CachingConnectionFactory connections, Consumer<String> warn) {
        this.connections = connections;
        connections.setPublisherConfirmType(ConfirmType.CORRELATED);
        connections.setPublisherReturns(true);
        template = new RabbitTemplate(connections);
        template.setMandatory(true);
        template.setReturnsCallback(returned -> warn.accept("Returned: " + returned.getReplyText()));
        template.setConfirmCallback((correlation, ack, cause) -> {
            if (!ack) {
                warn.accept("Nacked: " + Objects.requireNonNullElse(cause, "by the broker"));
            }
        });
    }

    public static void main(String[] args) {
        Program.run(broker -> {
            Arguments.atMost(1, args);
            int count = Arguments.number(args, 0, "the number of orders", 5);
            Shop.declare(broker);
            CachingConnectionFactory connections = SpringConnections.open(broker, "lesson05 spring producer");
            Consumer<String> warn = System.err::println;
            try (SpringProducer producer = new SpringProducer(connections, warn)) {
                for (Order order : Order.samples(count)) {
                    producer.send(order).orThrow();
                    System.out.println("Sent: " + order.text());
                }
            }
        });
    }

    /**
     * Spring reconnects for the next send, and throws if it cannot. It resends nothing: after UNKNOWN, send the same
     * order again.
     */
    public Outcome send(Order order) {
        Message message = MessageBuilder.withBody(order.body())
                .setContentType("text/plain")
                .setMessageId(order.id())
                .setDeliveryMode(MessageDeliveryMode.PERSISTENT)
                .build();
        CorrelationData correlation = new CorrelationData();
        template.send(Shop.EXCHANGE, Shop.ORDERS, message, correlation);
        CorrelationData.Confirm confirm = correlation
                .getFuture()
                .completeOnTimeout(new CorrelationData.Confirm(/* ack= */ false, "no answer in time"), 30, SECONDS)
                .join();
        if (correlation.getReturned() != null) {
            return new Outcome(Status.UNROUTABLE, "no queue is bound for " + Shop.ORDERS);
        } else if (confirm.ack()) {
            return new Outcome(Status.CONFIRMED, "the broker has it");
        }
        // The broker's nacks give no reason. Those that Spring makes up when a channel closes do.
        String reason = confirm.reason();
        return reason == null
                ? new Outcome(Status.REFUSED, "the queue is full or unavailable")
                : new Outcome(Status.UNKNOWN, reason);
    }

    @Override
    public void close() {
        connections.destroy();
    }
}
