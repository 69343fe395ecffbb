package workshop.boot.solution;

import static java.util.concurrent.TimeUnit.SECONDS;

import org.springframework.amqp.AmqpException;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.stereotype.Service;

/** Asks the bank's service for refunds. That service skips a message whose message id it has seen before. */
@Service
public class RefundSender {
    public record Refund(String orderId, long cents) {}

    private final RabbitTemplate rabbit;

    public RefundSender(RabbitTemplate rabbit) {
        this.rabbit = rabbit;
    }

    /**
     * Sends a refund as a persistent JSON message, and throws unless a queue has it. The caller then calls again with the
     * same arguments, perhaps after a restart. Each refund must be paid once. An order can have several refunds, even of
     * the same amount.
     */
    public void send(String refundId, String orderId, long cents) throws Exception {
        CorrelationData answer = new CorrelationData(refundId);
        rabbit.convertAndSend(
                "",
                "lesson09.refunds",
                new Refund(orderId, cents),
                message -> {
                    message.getMessageProperties().setMessageId(refundId);
                    return message;
                },
                answer);
        if (!answer.getFuture().get(10, SECONDS).ack() || answer.getReturned() != null) {
            throw new AmqpException("No queue has taken the refund " + refundId);
        }
    }
}
