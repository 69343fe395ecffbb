package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Require.refuse;
import static workshop.lab.journal.Kind.DECLARE_QUEUE;

import com.rabbitmq.client.AMQP;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import workshop.lab.Sandbox;
import workshop.lab.answer.Lasting;
import workshop.lab.journal.Event;
import workshop.lab.journal.Kind;

/** Settings of a queue whose harm would take hours to show. The journal has them, as the answer sent them. */
final class QueueRules {
    private QueueRules() {}

    static void expectBound(Sandbox lab, Instance instance, String exchange) {
        List<Event> bindings = lab.journal().events(Kind.BIND);
        boolean reachesTheQueue =
                bindings.stream().anyMatch(bind -> bind.queue().equals(instance.queue()));
        boolean startsAtTheExchange = bindings.stream().anyMatch(bind -> Lasting.isBindingFrom(exchange, bind));
        assertThat(reachesTheQueue && startsAtTheExchange)
                .withFailMessage(
                        "%s consumes the queue %s, which is not bound to %s.", instance, instance.queue(), exchange)
                .isTrue();
    }

    /** For a subscriber that is not one of the lesson's own services. */
    static void expectItsOwn(Sandbox lab, Instance instance) {
        withoutEvents(
                lab,
                () -> refuse(
                        instance.queue().equals("lesson03.orders.email"),
                        instance
                                + " consumes lesson03.orders.email, where email gets its orders. Each would take events from the other."));
    }

    static void expectLasting(Sandbox lab, Instance instance) {
        withoutEvents(lab, () -> {
            for (AMQP.Queue.Declare queue : declarations(lab, instance)) {
                expectNoLimit(queue);
                Lasting.queue(instance.queue(), queue).requireWaitsForItsConsumer();
                refuse(
                        List.of(Orders.EXCHANGE, "lesson03.refunds")
                                .contains(String.valueOf(arguments(queue).get("x-dead-letter-exchange"))),
                        "The service's queue dead-letters to the fanout, so every other service would get that event again.");
                refuse(
                        limitsDeliveries(lab, instance)
                                && !Lasting.queue(instance.queue(), queue)
                                        .hasAPlaceToPark(lab.journal().events()),
                        "The service's quorum queue drops an event after 20 failed deliveries, as it has no place to park it.\n"
                                + "Each crash or stop at that event counts. Set x-delivery-limit to -1, or use a classic queue.");
            }
            for (Event event : instance.events(DECLARE_QUEUE)) { // its other queues too, such as a place to park
                if (event.method() instanceof AMQP.Queue.Declare queue && !queue.getPassive()) {
                    Lasting.queue(event.queue(), queue).requireKeepsItsMessages();
                }
            }
            Lasting.requireOfExchanges(instance.events(Kind.DECLARE_EXCHANGE));
            refuse(
                    instance.events(Kind.UNBIND).stream()
                            .anyMatch(unbind -> unbind.queue().equals(instance.queue())),
                    "The service unbinds its queue when it starts, and misses every event until it has bound it again.\n"
                            + "Only bind: a binding that exists already does no harm.");
            refuse(
                    QueueName.changesBetweenStarts(instance.queue()),
                    "The queue's name, %s, will be different at a later start. Its events would be left behind.",
                    instance.queue());
        });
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
        withoutEvents(lab, () -> {
            for (AMQP.Queue.Declare queue : declarations(lab, screen)) {
                boolean expiresSoon =
                        arguments(queue).get("x-expires") instanceof Number millis && millis.longValue() <= 60_000;
                refuse(
                        !queue.getExclusive() && !queue.getAutoDelete() && !expiresSoon,
                        "A screen's queue would stay when the screen is gone, and keep filling. Make it exclusive.");
                expectNoLimit(queue);
            }
        });
    }

    /** Stricter than {@link Lasting}: a screen must keep to it too, and a full queue would stop the checkout. */
    private static void expectNoLimit(AMQP.Queue.Declare queue) {
        Map<String, Object> arguments = arguments(queue);
        boolean isLimited =
                Stream.of("x-max-length", "x-max-length-bytes", "x-message-ttl").anyMatch(arguments::containsKey);
        boolean givesUpSoon = arguments.get("x-delivery-limit") instanceof Number limit
                && limit.intValue() >= 0
                && limit.intValue() < 20;
        refuse(
                isLimited || givesUpSoon,
                "A queue has the arguments " + arguments
                        + ".\nSuch a limit drops events: those that wait long, find no room, or fail.");
    }

    /** The harm is still to come, so no event shows it. */
    private static void withoutEvents(Sandbox lab, Runnable rules) {
        try {
            rules.run();
        } catch (AssertionError broken) {
            lab.journal().forgetEvents();
            throw broken;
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
}
