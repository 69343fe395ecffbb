package workshop.simple;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.CONNECT;
import static workshop.lab.journal.Kind.OPEN_CHANNEL;

import com.rabbitmq.client.ConnectionFactory;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.simple.exercise.Checkout;

@ExerciseCheck
class CheckoutCheck {
    interface Answer {
        void send(ConnectionFactory factory, List<String> orders) throws Exception;
    }

    Answer answer() {
        return Checkout::send;
    }

    @Test
    @Order(1)
    void sendsEveryOrderOverOneConnection(Sandbox lab) throws Exception {
        Ledger ledger = new Ledger("orders");
        List<String> orders = Ledger.ids("order ", 10);
        orders.forEach(ledger::sent);

        answer().send(lab.factory(), orders);

        int connections = lab.journal().count(CONNECT);
        int channels = lab.journal().count(OPEN_CHANNEL);
        assertThat(connections)
                .withFailMessage(
                        "Sending 10 orders opened %d connections.%n"
                                + "Each costs a TCP handshake, a log-in and memory on the broker. One is enough.",
                        connections)
                .isLessThanOrEqualTo(1);
        assertThat(channels)
                .withFailMessage(
                        "Sending 10 orders opened %d channels. Each costs a round trip; one thread needs one.",
                        channels)
                .isLessThanOrEqualTo(2);
        assertThat(lab.journal().openConnections())
                .withFailMessage("send left its connection open, so each batch would leak one.")
                .isZero();
        Hello.declare(lab.channel());
        ledger.applied(lab.queues().drainTexts(Hello.QUEUE));
        assertThat(ledger.isExact())
                .withFailMessage("%s%nEvery order must be in the queue, once, when send returns.", ledger.report())
                .isTrue();
    }

    @Test
    @Order(2)
    void stillThrowsWhenTheBrokerRefusesAnOrder(Sandbox lab) throws Exception {
        lab.queues().policy("full", Hello.QUEUE, Map.of("max-length", 2, "overflow", "reject-publish"));

        assertThat(catchThrowable(() -> answer().send(lab.factory(), Ledger.ids("order ", 5))))
                .withFailMessage("The queue was full and refused 3 of 5 orders, yet send returned as if all was well.%n"
                        + "Keep waiting for the confirms, and let the exception out.")
                .isNotNull();
    }
}
