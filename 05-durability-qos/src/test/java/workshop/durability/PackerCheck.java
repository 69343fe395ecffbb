package workshop.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.DELIVER;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.durability.exercise.Packer;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@ExerciseCheck
class PackerCheck {
    private static final String QUEUE = "lesson05.packing";
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    interface Answer {
        void start(Channel channel, String queue, Consumer<String> pack) throws Exception;
    }

    Answer answer() {
        return Packer::start;
    }

    @Test
    void aSecondPackerTakesOverTheBacklog(Sandbox lab) throws Exception {
        Fixtures.declareClassic(lab, QUEUE, 0);
        Ledger ledger = Fixtures.send(lab, QUEUE, 50);
        Channel slow = lab.channel();
        answer().start(slow, QUEUE, Fixtures.stuck(lab));
        Wait.upTo(PATIENCE, () -> lab.journal().count(DELIVER) > 0);
        assertThat(lab.journal().count(DELIVER))
                .withFailMessage("50 orders wait in the queue, and the packer took none.")
                .isPositive();

        // Not through lab.factory(), so that lab.journal() counts the slow packer alone.
        Connection fast = lab.closeLater(Broker.at(lab.url()).connectConsumer("fast packer"));
        answer().start(fast.createChannel(), QUEUE, ledger::applied);
        Wait.upTo(PATIENCE.dividedBy(3), () -> lab.journal().count(DELIVER) + ledger.distinctCount() >= 50);

        assertThat(lab.journal().count(ACK))
                .withFailMessage(
                        "The slow packer has finished nothing, yet %d of its orders are acknowledged.%n"
                                + "A crash now would lose them. Acknowledge by hand, after the work.",
                        lab.journal().count(ACK))
                .isZero();
        assertThat(lab.journal().count(DELIVER))
                .withFailMessage(
                        "The slow packer is still on its first order, and holds %d of 50. The free one got %d.%n"
                                + "A consumer that starts with no prefetch limit is sent the whole backlog at once.",
                        lab.journal().count(DELIVER), ledger.distinctCount())
                .isLessThanOrEqualTo(10);

        slow.getConnection().abort(500);
        Wait.upTo(PATIENCE, ledger::isExact);
        assertThat(ledger.isExact())
                .withFailMessage(
                        "The slow packer crashed, and the other did not finish the backlog. %s%n"
                                + "A packer gets more orders only as it acknowledges those it has packed, each once.",
                        ledger.report())
                .isTrue();
    }
}
