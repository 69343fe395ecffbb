package workshop.boot;

import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.Require.require;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.GetResponse;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.amqp.support.converter.JacksonJsonMessageConverter;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import workshop.boot.exercise.RefundSender;
import workshop.lab.ExerciseCheck;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Sends each refund twice, with a restart in between, and compares the message ids. */
@ExerciseCheck
class RefundSenderCheck {
    private static final String QUEUE = "lesson09.refunds";

    private static final String ORDER = "order-é";

    /** They are all for the same order and amount. The first two have the same hash code. */
    private static final List<String> REFUNDS = List.of("refund-Aa", "refund-BB", "refund-aa", "crème-1", "créme-1");

    private final AtomicReference<Runnable> duringTheNextSend = new AtomicReference<>(() -> {});

    interface Answer {
        void send(String refundId, String orderId, long cents) throws Exception;
    }

    Class<?> answer() {
        return RefundSender.class;
    }

    @Test
    void everyCopyOfARefundHasTheSameIdAndNoOtherRefundHasIt(Sandbox lab) throws Exception {
        SmallBoot.declare(lab, QUEUE, /* full= */ false);
        Answer first = start(lab);
        Map<String, String> ids = new HashMap<>();
        for (String refund : REFUNDS) {
            String id = send(lab, first, refund, ORDER);
            require(
                    !ids.containsValue(id),
                    "Two refunds of one order have the message id \"%s\", so the bank skips the second.",
                    id);
            ids.put(refund, id);
        }

        Answer restarted = start(lab);
        for (int i = REFUNDS.size() - 1; i >= 0; i--) {
            String refund = REFUNDS.get(i);
            String id = send(lab, restarted, refund, ORDER);
            require(
                    id.equals(ids.get(refund)),
                    "%s was sent again after a restart, with a new message id, so the bank pays it twice.",
                    refund);
        }

        require(
                !send(lab, restarted, "23", "1").equals(send(lab, restarted, "3", "12"))
                        && !send(lab, restarted, "4", "56").equals(send(lab, restarted, "45", "6")),
                "Refunds of two orders have the same message id, so the bank skips one. Glued together, 1 and 23 look like 12 and 3.");
        twoThreads(lab, restarted, ids);

        lab.queues().channel().queueDelete(QUEUE);
        require(
                catchThrowable(() -> restarted.send("refund-6", "order-2", 1)) != null,
                "refund-6 reached no queue, and send did not throw.");
        SmallBoot.declare(lab, QUEUE, /* full= */ true);
        require(
                catchThrowable(() -> restarted.send("refund-7", "order-2", 1)) != null,
                "A full queue refused refund-7, and send did not throw.");
    }

    /** A second call overtakes the first. An answer that makes it wait for its turn is right too. */
    private void twoThreads(Sandbox lab, Answer answer, Map<String, String> ids) throws Exception {
        FutureTask<Boolean> second = new FutureTask<>(() -> {
            answer.send(REFUNDS.get(1), ORDER, 500);
            return true;
        });
        duringTheNextSend.set(() -> {
            new Thread(second, "second caller").start();
            Wait.upTo(Duration.ofSeconds(2), second::isDone);
        });
        answer.send(REFUNDS.get(0), ORDER, 500);
        second.run(); // does nothing if it has started
        second.get();
        List<String> arrived = lab.queues().drain(QUEUE).stream()
                .map(refund -> refund.getProps().getMessageId())
                .toList();
        require(
                arrived.containsAll(List.of(ids.get(REFUNDS.get(0)), ids.get(REFUNDS.get(1)))),
                "Two threads sent at once, and a refund went out without its own id. All threads share the template.");
    }

    private Answer start(Sandbox lab) {
        var json = new JacksonJsonMessageConverter() {
            @Override
            protected Message createMessage(Object refund, MessageProperties properties, Type type) {
                duringTheNextSend.getAndSet(() -> {}).run();
                return super.createMessage(refund, properties, type);
            }
        };
        return new Life(lab)
                .load(
                        Answer.class,
                        answer(),
                        new SmallBoot(lab).with(json).startWith().getBean(RabbitTemplate.class));
    }

    /** Returns the id of the message that arrives. */
    private static String send(Sandbox lab, Answer answer, String refund, String order) throws Exception {
        answer.send(refund, order, 500);
        List<GetResponse> arrived = lab.queues().drain(QUEUE);
        require(arrived.size() == 1, "One call for %s put %d messages into the queue.", refund, arrived.size());
        AMQP.BasicProperties properties = arrived.get(0).getProps();
        require(
                StringUtils.hasText(properties.getMessageId()),
                "%s has no message id, so the bank cannot tell a repeat from a new refund.",
                refund);
        require(
                Objects.equals(properties.getDeliveryMode(), 2),
                "%s is not persistent, so a restart of the broker can lose it.",
                refund);
        require(
                properties.getExpiration() == null,
                "%s expires, so it is never paid if the bank is away for long.",
                refund);
        require(
                "application/json".equals(properties.getContentType()),
                "%s does not have the content type application/json.",
                refund);
        JsonNode body = new JsonMapper().readTree(arrived.get(0).getBody());
        require(
                body.path("orderId").stringValue("").equals(order)
                        && body.path("cents").longValue(0) == 500,
                "The body of %s has lost its orderId or its cents: %s",
                refund,
                body);
        return properties.getMessageId();
    }
}
