package workshop.boot.payments;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Envelope;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.support.DefaultMessagePropertiesConverter;

/** Spring fails on two odd properties before any listener sees the message, so nobody could park it. */
class TolerantPropertiesConverter extends DefaultMessagePropertiesConverter {
    @Override
    public MessageProperties toMessageProperties(
            AMQP.BasicProperties source, @Nullable Envelope envelope, String charset) {
        // Spring knows only the delivery modes 1 and 2.
        MessageProperties properties =
                super.toMessageProperties(source.builder().deliveryMode(2).build(), envelope, charset);
        // It would try to split the body, and on failure skip the messages that it had gathered for the batch.
        properties.getHeaders().remove(MessageProperties.SPRING_BATCH_FORMAT);
        return properties;
    }
}
