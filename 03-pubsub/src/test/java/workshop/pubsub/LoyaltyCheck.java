package workshop.pubsub;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.common.Subscription;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.pubsub.exercise.Loyalty;

@ExerciseCheck
class LoyaltyCheck {
    interface Answer {
        Subscription subscribe(Channel channel, Consumer<String> handler) throws IOException;
    }

    Class<?> answer() {
        return Loyalty.class;
    }

    @Test
    void ordersPlacedDuringADeploymentAreNotMissed(Sandbox lab) throws Exception {
        Service loyalty = new Service(
                lab,
                "loyalty",
                (process, channel, handler) ->
                        process.load(Answer.class, answer()).subscribe(channel, handler));
        Instance first = loyalty.start();
        Checkout checkout = new Checkout(lab);
        loyalty.expectItToWork(checkout, Orders.EXCHANGE);
        QueueRules.expectItsOwn(lab, first);

        new Mishaps(lab, checkout, loyalty).play();
    }
}
