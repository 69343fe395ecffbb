package workshop.idempotency;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import workshop.idempotency.Store.Result;
import workshop.idempotency.exercise.Cashier;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@ExerciseCheck
class CashierCheck {
    private static final String QUEUE = Topology.FOR_SQL;

    interface Answer {
        void handle(Channel channel, Delivery delivery, Store store) throws Exception;
    }

    Answer answer() {
        return Cashier::handle;
    }

    @Test
    void booksEachPaymentOnceAcrossARestart(Sandbox lab) throws Exception {
        // One customer pays the same amount six times, so only the ids differ.
        Channel first = lab.channel();
        first.queueDeclare(QUEUE, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, Map.of());
        first.confirmSelect();
        List<String> ids = Ledger.ids("payment ", 6);
        for (String id : Stream.concat(ids.stream(), Stream.of("payment 2")).toList()) {
            first.basicPublish("", QUEUE, Bank.withId(id), new Payment(id, "account-1", 100).body(""));
        }
        first.waitForConfirmsOrDie(10_000);
        Ledger ledger = new Ledger("payments");
        ledger.confirmed(ids);
        Store store = Bank.SQL.store(lab, Store.WINDOW);

        handle(first, 3, store, ledger);
        take(first); // in hand at the crash, so it comes back marked as redelivered
        assertThat(lab.journal().count(ACK))
                .withFailMessage(
                        "Handled 3 payments and acknowledged %d. Keep the ack.",
                        lab.journal().count(ACK))
                .isEqualTo(3);
        first.close();
        Wait.upTo(Duration.ofSeconds(3), () -> lab.queues().ready(QUEUE) == 4);
        handle(lab.channel(), 4, store, ledger);

        assertThat(ledger.lost())
                .withFailMessage(
                        "%s%nThe consumer restarted after payment 3, and new payments were taken for repeats.%n"
                                + "Delivery tags start again at 1 on each channel. Equal bodies or a redelivery prove nothing either.",
                        ledger.report())
                .isEmpty();
        assertThat(ledger.duplicated())
                .withFailMessage(
                        "%s%nThe producer sent payment 2 twice, and the two copies got different keys.",
                        ledger.report())
                .isEmpty();
    }

    private void handle(Channel channel, int count, Store store, Ledger ledger) throws Exception {
        for (int i = 0; i < count; i++) {
            GetResponse next = take(channel);
            answer().handle(channel, new Delivery(next.getEnvelope(), next.getProps(), next.getBody()), batch -> {
                List<Result> results = store.apply(batch);
                if (results.contains(Result.APPLIED)) {
                    ledger.applied(next.getProps().getMessageId());
                }
                return results;
            });
        }
    }

    private static GetResponse take(Channel channel) {
        try {
            return channel.basicGet(QUEUE, /* autoAck= */ false);
        } catch (IOException | ShutdownSignalException e) {
            throw new AssertionError("The channel was closed. Acknowledge each delivery once, by its own tag.", e);
        }
    }
}
