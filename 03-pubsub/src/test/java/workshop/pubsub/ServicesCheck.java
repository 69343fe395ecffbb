package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.pubsub.Checkout.Inbox;
import workshop.pubsub.exercise.Services;

@ExerciseCheck
class ServicesCheck {
    interface Answer {
        void subscribe(Channel channel, String service, Consumer<String> handler) throws IOException;
    }

    Answer answer() {
        return Services::subscribe;
    }

    @Test
    void everyServiceGetsEveryOrderOnce(Sandbox lab) throws Exception {
        Channel invoicing = lab.channel();
        Inbox invoices = start(invoicing, "invoices");
        Inbox email = start(lab.channel(), "email");
        Inbox moreEmail = start(lab.channel(), "email");
        Checkout checkout = new Checkout(lab);

        checkout.place(6);

        boolean allListen = checkout.catchUp(invoices, email, moreEmail);
        expectAll("Invoices", checkout.ledger(invoices), allListen);
        expectAll("Email, which runs twice", checkout.ledger(email, moreEmail), allListen);

        invoicing.getConnection().close();
        checkout.place(2);
        Inbox restarted = start(lab.channel(), "invoices");
        checkout.catchUp(restarted);
        Ledger ledger = checkout.ledger(invoices, restarted);
        assertThat(ledger.lost())
                .withFailMessage(
                        "Invoices, which was restarted: %s%nIts queue must stay while it is down: leave autoDelete off.",
                        ledger.report())
                .isEmpty();
    }

    private Inbox start(Channel channel, String service) throws Exception {
        Inbox inbox = new Inbox();
        Checkout.attempt(() -> answer().subscribe(channel, service, inbox));
        return inbox;
    }

    private static void expectAll(String service, Ledger ledger, boolean allListen) {
        String why = allListen
                ? "The rest went to another service: consumers of one queue share its messages."
                : "A subscriber hears nothing. It needs a queue that is bound to the exchange, and must consume it.";
        assertThat(ledger.lost())
                .withFailMessage("%s: %s%n%s", service, ledger.report(), why)
                .isEmpty();
        assertThat(ledger.duplicated())
                .withFailMessage(
                        "%s: %s%nEvery queue gets a copy, so the instances of one service must share one queue.",
                        service, ledger.report())
                .isEmpty();
    }
}
