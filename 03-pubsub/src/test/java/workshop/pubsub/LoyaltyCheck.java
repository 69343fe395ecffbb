package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.pubsub.Shop.Inbox;
import workshop.pubsub.exercise.Loyalty;

@ExerciseCheck
class LoyaltyCheck {
    interface Answer {
        void subscribe(Channel channel, Consumer<String> handler) throws IOException;
    }

    Answer answer() {
        return Loyalty::subscribe;
    }

    @Test
    void ordersPlacedDuringADeploymentAreNotMissed(Sandbox lab) throws Exception {
        Shop shop = new Shop(lab);
        Inbox loyalty = new Inbox();
        Channel before = lab.channel();
        Shop.attempt(() -> answer().subscribe(before, loyalty));
        shop.place(2);
        assertThat(shop.catchUp(loyalty))
                .withFailMessage("The service hears nothing even while it is up.%n"
                        + "It needs a queue that is bound to the exchange, and must consume it.")
                .isTrue();

        before.getConnection().close();
        shop.place(3);
        Channel after = lab.channel();
        Shop.attempt(() -> answer().subscribe(after, loyalty));
        shop.place(1);

        shop.catchUp(loyalty);
        Ledger ledger = shop.ledger(loyalty);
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
}
