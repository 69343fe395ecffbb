package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.pubsub.Checkout.Inbox;
import workshop.pubsub.exercise.Loyalty;

@ExerciseCheck
class LoyaltyCheck {
    interface Answer {
        void subscribe(Channel channel, Consumer<String> handler) throws java.io.IOException;
    }

    Class<?> answer() {
        return Loyalty.class;
    }

    @Test
    void ordersPlacedDuringADeploymentAreNotMissed(Sandbox lab) throws Exception {
        Checkout checkout = new Checkout(lab);
        Inbox loyalty = new Inbox();
        Channel before = lab.channel();
        start(lab, before, loyalty);
        checkout.place(2);
        assertThat(checkout.catchUp(loyalty))
                .withFailMessage("The service hears nothing even while it is up.%n"
                        + "It needs a queue that is bound to the exchange, and must consume it.")
                .isTrue();

        before.getConnection().close();
        checkout.place(3);
        start(lab, lab.channel(), loyalty);
        checkout.place(1);

        checkout.catchUp(loyalty);
        Ledger ledger = checkout.ledger(loyalty);
        assertThat(ledger.lost())
                .withFailMessage(
                        "%s%nThe service was down for orders 3 to 5, and did not find them when it came back.%n"
                                + "Its queue must outlive the connection, and be the same queue at each start.",
                        ledger.report())
                .isEmpty();
        assertThat(ledger.duplicated())
                .withFailMessage(
                        "%s%nOrders from before the restart earned points again. Acknowledge each once it is handled.",
                        ledger.report())
                .isEmpty();
    }

    private void start(Sandbox lab, Channel channel, Inbox inbox) throws Exception {
        Checkout.attempt(() -> new Life(lab).load(Answer.class, answer()).subscribe(channel, inbox));
    }
}
