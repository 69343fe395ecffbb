package workshop.boot.payments;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.AmqpException;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.core.MessageDeliveryMode;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.rabbit.support.DefaultMessagePropertiesConverter;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/** Publishes a copy of a message to another queue of this service. The caller acks the original afterwards. */
@Component
class Mover {
    private static final Logger log = LoggerFactory.getLogger(Mover.class);
    private static final int CONFIRM_TIMEOUT_SECONDS = 10;

    /** All properties must fit in one frame of 128 KB, with room for those that the broker adds. */
    private static final int LARGEST_PROPERTIES = 100_000;

    /** Our notes and the broker's on the earlier journey. "CC" would send the copy to further queues. */
    private static final Pattern NOT_COPIED =
            Pattern.compile("payments-.*|x-death|x-(first|last)-death-.*|x-(delivery|acquired)-count|CC");

    private final RabbitTemplate rabbit;
    private final AmqpAdmin admin;

    Mover(RabbitTemplate rabbit, AmqpAdmin admin) {
        Assert.state(
                rabbit.getConnectionFactory().isPublisherConfirms() && rabbit.isMandatoryFor(new Message(new byte[0])),
                "Payments needs spring.rabbitmq.publisher-confirm-type=correlated and publisher-returns=true");
        this.rabbit = rabbit;
        this.admin = admin;
    }

    /** Returns once the queue has the copy, with these notes as headers. Otherwise throws an AmqpException. */
    CorrelationData.Confirm copy(Message message, String queue, Map<String, Object> notes) {
        CorrelationData answer = new CorrelationData();
        rabbit.send(Topology.MOVES, queue, copyOf(message, notes), answer);
        CorrelationData.Confirm confirm = answer.getFuture()
                .completeOnTimeout(
                        new CorrelationData.Confirm(false, "no confirm came in time"), CONFIRM_TIMEOUT_SECONDS, SECONDS)
                .join();
        if (!confirm.ack() || answer.getReturned() != null) {
            admin.initialize(); // declares again what somebody has deleted
            String reason = confirm.ack() ? "it is missing" : requireNonNullElse(confirm.reason(), "it refused");
            throw new AmqpException("The queue " + queue + " did not take a message: " + reason);
        }
        return confirm;
    }

    private static Message copyOf(Message message, Map<String, Object> notes) {
        MessageProperties properties =
                MessageBuilder.fromClonedMessage(message).build().getMessageProperties();
        properties.getHeaders().keySet().removeIf(NOT_COPIED.asMatchPredicate());
        properties.setExpiration(null); // or the copy could expire in the parking queue
        if (!canBeSent(properties)) {
            log.warn("A copy keeps only its body, id and content type: the other properties are too large to send");
            MessageProperties few = new MessageProperties();
            few.setMessageId(ifShort(properties.getMessageId()));
            few.setContentType(requireNonNullElse(ifShort(properties.getContentType()), ""));
            properties = few;
        }
        properties.setDeliveryMode(MessageDeliveryMode.PERSISTENT);
        properties.getHeaders().putAll(notes);
        return new Message(message.getBody(), properties);
    }

    private static boolean canBeSent(MessageProperties properties) {
        try {
            var encoded = new DefaultMessagePropertiesConverter().fromMessageProperties(properties, "UTF-8");
            return encoded.toFrame(0, 0).size() <= LARGEST_PROPERTIES;
        } catch (IOException | IllegalArgumentException e) {
            return false;
        }
    }

    private static @Nullable String ifShort(@Nullable String text) {
        return text != null && text.getBytes(UTF_8).length <= 255 ? text : null;
    }
}
