package workshop.boot.orders;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.tracing.Span;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.core.TopicExchange;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitOperations;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.stereotype.Component;
import org.springframework.util.Assert;

/** Publishes rows of the outbox, and finds out which of them a queue has taken. */
@Component
class EventSender {
    private static final Logger log = LoggerFactory.getLogger(EventSender.class);

    private final RabbitTemplate rabbit;
    private final TopicExchange exchange;
    private final Traces traces;
    private final Duration timeout;
    private final Timer confirmTime;

    EventSender(
            RabbitTemplate rabbit,
            TopicExchange exchange,
            Traces traces,
            OutboxProperties properties,
            MeterRegistry meters) {
        Assert.state(
                rabbit.getConnectionFactory().isPublisherConfirms() && rabbit.isMandatoryFor(new Message(new byte[0])),
                "The outbox needs spring.rabbitmq.publisher-confirm-type=correlated and publisher-returns=true");
        this.rabbit = rabbit;
        this.exchange = exchange;
        this.traces = traces;
        this.timeout = properties.confirmTimeout();
        this.confirmTime = meters.timer("outbox.confirm");
    }

    /** Sends every row before it waits for any confirm. Returns the ids of the rows that are safe in a queue. */
    Set<UUID> send(List<Outbox.Row> rows) {
        Map<UUID, CompletableFuture<String>> answers = new LinkedHashMap<>();
        // "invoke" keeps to one channel. Without it, each unconfirmed send would open a channel of its own.
        return requireNonNull(rabbit.invoke(channel -> {
            rows.forEach(row -> answers.put(row.id(), publish(channel, row)));
            return confirmed(answers);
        }));
    }

    /** Completes with what went wrong, or with an empty text if nothing did. */
    private CompletableFuture<String> publish(RabbitOperations channel, Outbox.Row row) {
        MessageProperties properties = new MessageProperties(); // persistent by default
        properties.setMessageId(row.id().toString());
        properties.setContentType(MessageProperties.CONTENT_TYPE_JSON);
        properties.setType(row.type());
        Span span = traces.startPublish(row.traceparent(), properties);
        Timer.Sample sent = Timer.start();

        CorrelationData answer = new CorrelationData(row.id().toString());
        channel.send(exchange.getName(), row.type(), new Message(row.body().getBytes(UTF_8), properties), answer);
        return answer.getFuture()
                .thenApply(confirm -> problem(confirm, answer))
                .completeOnTimeout("no confirm came in time", timeout.toMillis(), MILLISECONDS)
                .whenComplete((problem, never) -> {
                    sent.stop(confirmTime);
                    span.end();
                });
    }

    /** The broker also confirms a message that reached no queue. The return comes first. */
    private static String problem(CorrelationData.Confirm confirm, CorrelationData answer) {
        if (answer.getReturned() != null) {
            return "no queue is bound for it; has its consumer ever started?";
        }
        return confirm.ack() ? "" : requireNonNullElse(confirm.reason(), "a queue refused it");
    }

    private static Set<UUID> confirmed(Map<UUID, CompletableFuture<String>> answers) {
        Set<UUID> confirmed = new HashSet<>();
        Map<String, Integer> problems = new HashMap<>();
        answers.forEach((id, answer) -> {
            String problem = answer.join();
            if (problem.isEmpty()) {
                confirmed.add(id);
            } else {
                problems.merge(problem, 1, Integer::sum);
            }
        });
        problems.forEach((problem, count) -> log.warn("{} event(s) stay in the outbox: {}", count, problem));
        return confirmed;
    }
}
