package workshop.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Narration.say;

import org.junit.jupiter.api.Test;
import workshop.durability.consuming.Worker;
import workshop.durability.publishing.Producer;
import workshop.durability.spill.Drain;
import workshop.durability.spill.Spill;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** What {@code ./workshop run 05} shows. */
@LabTest
class StoryTest {
    @Test
    void everyPartIsKilledAndNoOrderIsLost(Sandbox lab) throws Exception {
        Ledger ledger = new Ledger("orders");
        say("The producer sends 15 orders, five a second.");
        Child producer = lab.launch("producer", Producer.class, "15", "5").awaitLine("Confirmed");
        say("kill -9 the broker, and start it again.");
        lab.node().kill();
        lab.node().start();
        producer.awaitSuccess();
        ledger.confirmed(Ledger.ids("order ", 15));

        say("A slow worker with a prefetch of 1000 starts, then a fast one with a prefetch of 1.");
        Child slow = lab.launch("slow", Worker.class, "1", "1000").awaitLine("Packed");
        Child fast = lab.launch("fast", Worker.class, "50", "1").awaitLine("Ctrl-C");
        assertThat(lab.queues().ready(Shop.ORDERS)).isZero();
        assertThat(Fixtures.packedBy(fast)).isEmpty();
        say("The slow one holds every order, so the fast one has nothing to do. kill -9 the slow one.");
        slow.kill();
        ledger.applied(Fixtures.packedBy(slow));
        Wait.until(
                "the fast worker has packed the rest",
                () -> Fixtures.packedBy(fast).containsAll(ledger.lost()));
        fast.ctrlC();
        ledger.applied(Fixtures.packedBy(fast));
        assertThat(ledger.lost()).isEmpty();
        say(ledger.report());

        say("A burst of 5 more, with no worker running. They are spilled to SQLite.");
        lab.channel().queuePurge(Shop.ORDERS); // a resend during the crash may have left a second copy
        Child spill = lab.launch("spill", Spill.class);
        lab.launch("producer", Producer.class, "5").awaitSuccess();
        spill.awaitLine("Ctrl-C");
        Wait.until("the queue is empty", () -> lab.queues().ready(Shop.ORDERS) == 0);
        spill.ctrlC();
        assertThat(lab.queues().ready(Shop.ORDERS)).isZero();

        say("The queue is empty. Later, they are drained from the file at a steady ten a second.");
        Child drain = lab.launch("drain", Drain.class).awaitSuccess();
        assertThat(Fixtures.packedBy(drain)).isEqualTo(Ledger.ids("order ", 5));
    }
}
