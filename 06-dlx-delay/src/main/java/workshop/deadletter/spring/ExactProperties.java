package workshop.deadletter.spring;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Envelope;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.support.DefaultMessagePropertiesConverter;

/**
 * Keeps the properties of a delivery as they arrived. Spring's own form is not fit for a copy: it decodes header bytes
 * as text and drops the delivery mode, and RabbitTemplate adds headers of its own.
 */
final class ExactProperties extends DefaultMessagePropertiesConverter {
    private static final String HEADER = "exact-properties";

    static AMQP.BasicProperties of(Message message) {
        return Objects.requireNonNull(message.getMessageProperties().getHeader(HEADER));
    }

    @Override
    public MessageProperties toMessageProperties(
            AMQP.BasicProperties source, @Nullable Envelope envelope, String charset) {
        MessageProperties properties;
        try {
            properties = super.toMessageProperties(source, envelope, charset);
        } catch (ClassCastException oddHeader) { // such as an x-death that the broker did not write
            properties =
                    super.toMessageProperties(source.builder().headers(null).build(), envelope, charset);
        }
        properties.setHeader(HEADER, source);
        return properties;
    }
}
