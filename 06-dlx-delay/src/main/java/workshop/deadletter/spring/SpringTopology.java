package workshop.deadletter.spring;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.amqp.core.BindingBuilder;
import org.springframework.amqp.core.Declarable;
import org.springframework.amqp.core.Declarables;
import org.springframework.amqp.core.DirectExchange;
import org.springframework.amqp.core.Queue;
import org.springframework.amqp.core.QueueBuilder;
import workshop.deadletter.Topology;

/** The queues of {@link Topology}, argument for argument, so that either side may declare them first. */
final class SpringTopology {
    private SpringTopology() {}

    static Declarables of(Topology topology) {
        List<Queue> queues = new ArrayList<>(List.of(
                QueueBuilder.durable(Topology.PARKED).quorum().deliveryLimit(-1).build(),
                work(Topology.DEADLINES),
                work(Topology.SHIPMENTS),
                delay(Topology.DEADLINES, topology.timeToPay())));
        topology.retryDelays().forEach(delay -> queues.add(delay(Topology.SHIPMENTS, delay)));

        DirectExchange deadLetters = new DirectExchange(Topology.DEAD_LETTERS);
        List<Declarable> all = new ArrayList<>(queues);
        all.add(deadLetters);
        queues.forEach(
                queue -> all.add(BindingBuilder.bind(queue).to(deadLetters).withQueueName()));
        return new Declarables(all);
    }

    private static Queue work(String name) {
        return deadLettering(name, Topology.PARKED)
                .deliveryLimit(Topology.DELIVERY_LIMIT)
                .build();
    }

    private static Queue delay(String target, Duration delay) {
        return deadLettering(Topology.delayQueue(target, delay), target)
                .ttl(Math.toIntExact(delay.toMillis()))
                .build();
    }

    private static QueueBuilder deadLettering(String name, String target) {
        return QueueBuilder.durable(name)
                .quorum()
                .deadLetterExchange(Topology.DEAD_LETTERS)
                .deadLetterRoutingKey(target)
                .withArgument("x-dead-letter-strategy", "at-least-once")
                .overflow(QueueBuilder.Overflow.rejectPublish);
    }
}
