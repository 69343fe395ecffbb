package workshop.routing;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.routing.exercise.Bindings;

@ExerciseCheck
class BindingsCheck {
    private static final String WILDCARDS = " * stands for exactly one word, # for zero or more.";

    /** These come first, so that a verdict names keys that are easy to read. */
    private static final List<String> EVERYDAY_KEYS = List.of(
            "order.paid.eu",
            "order.paid",
            "orders.counted",
            "stock.order.eu",
            "eu.vat.changed",
            "payment.failed.us",
            "payment.failed.eu.retried",
            "parcel.refused.door.us",
            "payment.retry.failed",
            "payment.taken.us",
            "payment.failed|refused.us",
            "Order.Failed.EU",
            "");

    interface Answer {
        void bind(Channel channel) throws Exception;
    }

    Answer answer() {
        return Bindings::bind;
    }

    @Test
    void eachTeamGetsAllThatItWantsAndNothingElse(Sandbox lab) throws Exception {
        Channel own = lab.queues().channel();
        own.exchangeDeclare(Bindings.EXCHANGE, BuiltinExchangeType.TOPIC, /* durable= */ true);
        for (String queue : List.of(Bindings.AUDIT, Bindings.CUSTOMS, Bindings.ALERTS)) {
            Shop.declareQueue(own, queue, Map.of());
        }

        Declarations.run(lab, lab.channel(), answer()::bind);

        Routes routes = new Routes(lab, Bindings.EXCHANGE);
        String newWord = "till" + ThreadLocalRandom.current().nextInt(10, 100);
        routes.send(EVERYDAY_KEYS.stream());
        routes.send(Routes.shortKeys("order", "eu", "failed", "refused", newWord));
        routes.send(Routes.longKeys("order...eu", "a.failed...z", "a.refused...z", "a.b...order.eu.failed.refused.z"));
        routes.send(Routes.longKeys("a...order", "eu...z", "a...eu.z", "a...failed", "a...refused"));

        routes.expect(
                Bindings.AUDIT,
                key -> key.matches("order(\\..*)?"),
                "It wants just the keys whose first word is \"order\"." + WILDCARDS);
        routes.expect(
                Bindings.CUSTOMS,
                key -> key.matches("(.*\\.)?eu"),
                "It wants just the keys whose last word is \"eu\"." + WILDCARDS);
        routes.expect(
                Bindings.ALERTS,
                key -> key.matches("\\w+\\.(failed|refused)(\\..*)?"),
                "It wants just the keys whose second word is \"failed\" or \"refused\"." + WILDCARDS);
    }
}
