package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.pubsub.Shop.Inbox;
import workshop.pubsub.exercise.SalesReport;

@ExerciseCheck
class SalesReportCheck {
    interface Answer {
        void read(Channel channel, Consumer<String> handler) throws IOException;
    }

    Answer answer() {
        return SalesReport::read;
    }

    @Test
    void readsAllRecordedOrdersAndThenNewOnes(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        History.declare(channel);
        Shop shop = new Shop(lab);
        shop.place(5);
        Inbox report = new Inbox();

        Shop.attempt(() -> answer().read(channel, report));
        shop.place(1);

        assertThat(shop.catchUp(report))
                .withFailMessage(() -> shop.ledger(report).report()
                        + "\nThe report does not get new orders. It must consume the stream and ack what it reads.")
                .isTrue();
        Ledger ledger = shop.ledger(report);
        assertThat(ledger.isExact())
                .withFailMessage(
                        "%s%nOrders 1 to 5 are in the stream, but the report did not start at the first of them.%n"
                                + "A reader that names no offset gets only what is published after it subscribed.",
                        ledger.report())
                .isTrue();
        assertThat(Wait.upTo(Duration.ofSeconds(3), () -> lab.traffic().acked() > 0))
                .withFailMessage("The report acknowledges nothing, so it would stall once its prefetch is used up.")
                .isTrue();
    }
}
