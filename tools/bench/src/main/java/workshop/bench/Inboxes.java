package workshop.bench;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.springframework.amqp.core.AmqpAdmin;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import tools.jackson.databind.json.JsonMapper;
import workshop.boot.payments.Payments;
import workshop.lab.Sandbox;

/** Rounds of booking a backlog in lesson 09's Payments, timed from the listener's start to the last commit. */
final class Inboxes {
    private Inboxes() {}

    static Map<String, Race.Contender> contenders(Shape shape) {
        Class<?>[] withIntegration = {Payments.class, IntegrationPayments.class};
        return Map.of(
                Comparison.OURS,
                () -> round(
                        shape, (lab, spring) -> spring.getBean(RabbitListenerEndpointRegistry.class), Payments.class),
                "Spring Integration",
                () -> round(
                        shape,
                        (lab, spring) -> IntegrationPayments.flow(lab, spring, /* batched= */ false),
                        withIntegration),
                "batched Spring Integration",
                () -> round(
                        shape,
                        (lab, spring) -> IntegrationPayments.flow(lab, spring, /* batched= */ true),
                        withIntegration));
    }

    private static double round(
            Shape shape, BiFunction<Sandbox, ApplicationContext, Lifecycle> listenerIn, Class<?>... sources)
            throws Exception {
        int count = shape.messages(15_000);
        try (Sandbox lab = Sandbox.open(1)) {
            BootService payments = BootService.start(lab, "payments", sources);
            Lifecycle listener = listenerIn.apply(lab, payments.spring());
            payments.spring().getBean(AmqpAdmin.class).initialize();
            String queue = payments.spring().getEnvironment().getRequiredProperty("payments.queue");
            fill(lab.queues().channel(), count);

            long start = System.nanoTime();
            listener.start();
            BootService.await(
                    "every order is booked",
                    () -> lab.queues().ready(queue) == 0 && payments.rows("payments") >= count);
            long nanos = System.nanoTime() - start;

            listener.stop();
            payments.requireEachOrderOnce("SELECT order_id AS id, customer, cents FROM payments", count);
            return Race.perSecond(count, nanos);
        }
    }

    /** The first hundredth comes again halfway, so a listener that does not skip repeats is found out. */
    private static void fill(Channel channel, int count) throws Exception {
        List<Integer> numbers =
                new ArrayList<>(IntStream.range(0, count).boxed().toList());
        numbers.addAll(count / 2, List.copyOf(numbers.subList(0, 1 + count / 100)));
        for (int number : numbers) {
            byte[] body = JsonMapper.shared().writeValueAsBytes(OrderEvent.of(OrderEvent.order(number)));
            AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                    .messageId(UUID.nameUUIDFromBytes(body).toString())
                    .contentType("application/json")
                    .deliveryMode(2)
                    .build();
            channel.basicPublish(OrderEvent.EXCHANGE, OrderEvent.TYPE, properties, body);
        }
        channel.waitForConfirmsOrDie(120_000);
    }
}
