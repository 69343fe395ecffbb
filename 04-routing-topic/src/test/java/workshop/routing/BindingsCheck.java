package workshop.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.routing.exercise.Bindings;

@ExerciseCheck
class BindingsCheck {
    private static final List<String> KEYS = List.of(
            "order.paid",
            "order.paid.eu",
            "order",
            "order.paid.card.us",
            "orders.counted",
            "stock.order.eu",
            "stock.eu",
            "eu",
            "eu.vat.changed",
            "payment.failed.eu.retried",
            "parcel.sent.express.air.eu",
            "payment.failed.us",
            "payment.refused.eu",
            "order.failed",
            "payment.refused",
            "parcel.refused.door.us",
            "failed.login",
            "payment.retry.failed",
            "payment.retry.refused.us",
            "payment.taken.us");

    interface Answer {
        void bind(Channel channel) throws Exception;
    }

    Answer answer() {
        return Bindings::bind;
    }

    @Test
    void eachTeamGetsAllThatItWantsAndNothingElse(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        channel.exchangeDeclare(Bindings.EXCHANGE, BuiltinExchangeType.TOPIC, /* durable= */ true);
        for (String queue : List.of(Bindings.AUDIT, Bindings.CUSTOMS, Bindings.ALERTS)) {
            Shop.declareQueue(channel, queue, Map.of());
        }
        answer().bind(channel);

        channel.confirmSelect();
        for (String key : KEYS) {
            channel.basicPublish(Bindings.EXCHANGE, key, MessageProperties.TEXT_PLAIN, key.getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie(10_000);

        expect(lab, Bindings.AUDIT, "order(\\..*)?", "whose first word is \"order\"");
        expect(lab, Bindings.CUSTOMS, "(.*\\.)?eu", "whose last word is \"eu\"");
        expect(
                lab,
                Bindings.ALERTS,
                "\\w+\\.(failed|refused)(\\..*)?",
                "whose second word is \"failed\" or \"refused\"");
    }

    private static void expect(Sandbox lab, String queue, String regex, String wish) throws Exception {
        List<String> got = lab.queues().drainTexts(queue);
        List<String> missed = KEYS.stream()
                .filter(key -> key.matches(regex) && !got.contains(key))
                .toList();
        List<String> unwanted = got.stream().filter(key -> !key.matches(regex)).toList();
        assertThat(missed)
                .withFailMessage(
                        "%s missed: %s.%nIt wants every key %s. * stands for exactly one word, # for zero or more.",
                        queue, String.join(", ", missed), wish)
                .isEmpty();
        assertThat(unwanted)
                .withFailMessage(
                        "%s should not have got: %s.%nIt wants only keys %s.", queue, String.join(", ", unwanted), wish)
                .isEmpty();
    }
}
