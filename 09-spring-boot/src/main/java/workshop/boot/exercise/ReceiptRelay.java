package workshop.boot.exercise;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageBuilder;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.stereotype.Service;

/** Sends receipts, each to the queue of its shop. The application has correlated confirms and returns turned on. */
@Service
public class ReceiptRelay {
    private static final Logger log = LoggerFactory.getLogger(ReceiptRelay.class);

    private final RabbitTemplate rabbit;

    public ReceiptRelay(RabbitTemplate rabbit) {
        this.rabbit = rabbit;
        rabbit.setConfirmCallback((answer, ack, reason) -> {
            if (!ack) {
                log.warn("The broker did not take {}: {}", answer, reason);
            }
        });
    }

    /**
     * Returns the ids of exactly those receipts that a queue has taken. The caller deletes them from its table, and sends
     * the others again later. One receipt that fails must not hold up the others. Wait for the broker for as long as
     * {@code patience}, in all, and no longer.
     */
    public Set<String> send(Map<String, String> shopByReceiptId, Duration patience) {
        Map<String, CorrelationData> answers = new HashMap<>();
        rabbit.invoke(channel -> {
            shopByReceiptId.forEach((id, shop) -> {
                Message receipt = MessageBuilder.withBody(("receipt " + id).getBytes(UTF_8))
                        .setMessageId(id)
                        .build();
                CorrelationData answer = new CorrelationData(id);
                channel.send("", "lesson09.receipts." + shop, receipt, answer);
                answers.put(id, answer);
            });
            return answers;
        });
        // TODO: receipts go missing, and at best the log says so.
        return answers.keySet();
    }
}
