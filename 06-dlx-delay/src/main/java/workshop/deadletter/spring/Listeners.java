package workshop.deadletter.spring;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageDeliveryMode;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import workshop.deadletter.Topology;
import workshop.deadletter.deadline.Orders;
import workshop.deadletter.retry.Retry;

/** Spring acks when a listener returns. When one throws, {@link SpringShop} has the message parked. */
record Listeners(Orders orders, Retry retry, RabbitTemplate template) {
    @RabbitListener(queues = Topology.DEADLINES)
    void onDeadline(Message message) {
        orders.deadlinePassed(message.getBody());
    }

    @RabbitListener(queues = Topology.SHIPMENTS)
    void onParcel(Message message) throws ExecutionException, InterruptedException, TimeoutException {
        Optional<Retry.Next> next = retry.attempt(message.getMessageProperties().getHeaders(), message.getBody());
        if (next.isPresent()) {
            CorrelationData copy = new CorrelationData();
            template.send("", next.get().queue(), copyOf(message, next.get().headers()), copy);
            if (!copy.getFuture().get(30, SECONDS).ack() || copy.getReturned() != null) {
                throw new AmqpRejectAndDontRequeueException(
                        "its copy was not confirmed by " + next.get().queue());
            }
        }
    }

    private static Message copyOf(Message message, Map<String, Object> headers) {
        MessageProperties properties = message.getMessageProperties();
        properties.getHeaders().clear();
        properties.getHeaders().putAll(headers);
        properties.setExpiration(null);
        properties.setDeliveryMode(MessageDeliveryMode.PERSISTENT); // Spring clears it on a received message
        return new Message(message.getBody(), properties);
    }
}
