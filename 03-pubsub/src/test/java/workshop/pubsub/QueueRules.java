package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.DECLARE_QUEUE;

import com.rabbitmq.client.AMQP;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import workshop.lab.Sandbox;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;

/** Settings of a queue whose harm would take hours to show. The journal has them, as the answer sent them. */
final class QueueRules {
    private QueueRules() {}

    static void expectBound(Sandbox lab, Instance instance, String exchange) {
        List<Event> bindings = lab.journal().events(Kind.BIND);
        boolean reachesTheQueue =
                bindings.stream().anyMatch(bind -> bind.queue().equals(instance.queue()));
        boolean startsAtTheExchange =
                bindings.stream().anyMatch(bind -> source(bind).equals(exchange));
        assertThat(reachesTheQueue && startsAtTheExchange)
                .withFailMessage(
                        "%s consumes the queue %s, which is not bound to %s.", instance, instance.queue(), exchange)
                .isTrue();
    }

    /** For a subscriber that is not one of the lesson's own services. */
    static void expectItsOwn(Sandbox lab, Instance instance) {
        refuse(
                lab,
                instance.queue().equals("lesson03.orders.email"),
                instance
                        + " consumes lesson03.orders.email, where email gets its orders. Each would take events from the other.");
    }

    static void expectLasting(Sandbox lab, Instance instance) {
        for (AMQP.Queue.Declare queue : declarations(lab, instance)) {
            refuse(
                    lab,
                    queue.getExclusive()
                            || queue.getAutoDelete()
                            || arguments(queue).containsKey("x-expires"),
                    "The service's queue is exclusive, is auto-delete or expires.\n"
                            + "So it can be gone while the service is down, and its events with it.");
            expectNothingDropped(lab, queue);
            refuse(
                    lab,
                    limitsDeliveries(lab, instance) && !hasAPlaceToPark(lab, queue),
                    "The service's quorum queue drops an event after 20 failed deliveries, as it has no place to park it.\n"
                            + "Each crash or stop at that event counts. Set x-delivery-limit to -1, or use a classic queue.");
        }
        refuse(
                lab,
                instance.events(Kind.UNBIND).stream()
                        .anyMatch(unbind -> unbind.queue().equals(instance.queue())),
                "The service unbinds its queue when it starts, and misses every event until it has bound it again.\n"
                        + "Only bind: a binding that exists already does no harm.");
        for (Event event : instance.events(Kind.DECLARE_EXCHANGE)) {
            AMQP.Exchange.Declare exchange = (AMQP.Exchange.Declare) event.method();
            refuse(
                    lab,
                    !exchange.getPassive() && !exchange.getDurable(),
                    "The exchange " + exchange.getExchange()
                            + " is not durable. After a restart of the broker, no events would pass it.");
        }
        refuse(
                lab,
                QueueName.changesBetweenStarts(instance.queue()),
                "The queue's name, " + instance.queue()
                        + ", will be different at a later start. Its events would be left behind.");
    }

    static boolean goesWithItsConsumers(Sandbox lab, Instance instance) {
        return declarations(lab, instance).stream().anyMatch(queue -> queue.getExclusive() || queue.getAutoDelete());
    }

    /** A quorum queue drops a message that has been handed back 20 times, unless it is told not to. */
    static boolean limitsDeliveries(Sandbox lab, Instance instance) {
        return declarations(lab, instance).stream()
                .map(QueueRules::arguments)
                .anyMatch(arguments -> String.valueOf(arguments.get("x-queue-type"))
                                .equals("quorum")
                        && !String.valueOf(arguments.get("x-delivery-limit")).equals("-1"));
    }

    static void expectTemporary(Sandbox lab, Instance screen) {
        for (AMQP.Queue.Declare queue : declarations(lab, screen)) {
            boolean expiresSoon =
                    arguments(queue).get("x-expires") instanceof Number millis && millis.longValue() <= 60_000;
            refuse(
                    lab,
                    !queue.getExclusive() && !queue.getAutoDelete() && !expiresSoon,
                    "A screen's queue would stay when the screen is gone, and keep filling. Make it exclusive.");
            expectNothingDropped(lab, queue);
        }
    }

    private static void expectNothingDropped(Sandbox lab, AMQP.Queue.Declare queue) {
        Map<String, Object> arguments = arguments(queue);
        boolean isLimited =
                Stream.of("x-max-length", "x-max-length-bytes", "x-message-ttl").anyMatch(arguments::containsKey);
        boolean givesUpSoon = arguments.get("x-delivery-limit") instanceof Number limit
                && limit.intValue() >= 0
                && limit.intValue() < 20;
        refuse(
                lab,
                isLimited || givesUpSoon,
                "A queue has the arguments " + arguments
                        + ".\nSuch a limit drops events: those that wait long, find no room, or fail.");
    }

    /** Whether the queue's dead-letter exchange leads to a queue. */
    private static boolean hasAPlaceToPark(Sandbox lab, AMQP.Queue.Declare queue) {
        Object exchange = arguments(queue).get("x-dead-letter-exchange");
        if (exchange == null) {
            return false;
        }
        String key = String.valueOf(arguments(queue).get("x-dead-letter-routing-key"));
        return exchange.toString().isEmpty()
                ? lab.journal().events(DECLARE_QUEUE).stream()
                        .anyMatch(declare -> declare.queue().equals(key))
                : lab.journal().events(Kind.BIND).stream()
                        .anyMatch(bind -> source(bind).equals(exchange.toString()));
    }

    private static void refuse(Sandbox lab, boolean isWrong, String why) {
        if (isWrong) {
            lab.journal().forgetEvents(); // the harm is still to come, so no event shows it
            throw new AssertionError(why);
        }
    }

    private static List<AMQP.Queue.Declare> declarations(Sandbox lab, Instance instance) {
        String queue = instance.queue();
        return lab.journal().events(DECLARE_QUEUE.and(event -> event.queue().equals(queue))).stream()
                .map(event -> (AMQP.Queue.Declare) event.method())
                .filter(declare -> !declare.getPassive())
                .toList();
    }

    private static Map<String, Object> arguments(AMQP.Queue.Declare queue) {
        return queue.getArguments() == null ? Map.of() : queue.getArguments();
    }

    private static String source(Event bind) {
        return bind.method() instanceof AMQP.Queue.Bind toQueue
                ? toQueue.getExchange()
                : ((AMQP.Exchange.Bind) bind.method()).getSource();
    }
}
