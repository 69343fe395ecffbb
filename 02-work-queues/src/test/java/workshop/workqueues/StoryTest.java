package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Narration.say;

import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** What {@code ./workshop run 02} shows. */
@LabTest
class StoryTest {
    @Test
    void workersShareTasksAndSurviveACrash(Sandbox lab) throws Exception {
        say("Two workers share four orders.");
        Child one = lab.launch("worker 1", Worker.class, "300").awaitLine("Waiting");
        Child two = lab.launch("worker 2", Worker.class, "300").awaitLine("Waiting");
        lab.launch("producer", Producer.class).awaitSuccess();
        Wait.until("all four are done", () -> one.count("Done") + two.count("Done") == 4);
        assertThat(one.count("Done")).isBetween(1L, 3L);
        one.ctrlC();
        two.ctrlC();

        say("Both go home. A very slow worker takes order 5.");
        lab.launch("producer", Producer.class, "order 5").awaitSuccess();
        Child slow = lab.launch("worker 3", Worker.class, "600000").awaitLine("Packing: order 5");
        Child relief = lab.launch("worker 4", Worker.class, "300").awaitLine("Waiting");

        say("kill -9 worker 3, in the middle of the task. It never sent the ack.");
        slow.kill();
        assertThat(relief.awaitLine("Done").lines()).endsWith("Packing: order 5 (redelivered)", "Done: order 5");

        say("Order 6 can never be packed.");
        lab.launch("producer", Producer.class, "order 6, no address").awaitSuccess();
        Wait.until("the broker gives up on order 6", () -> lab.queues().ready(Tasks.FAILED) == 1);
        relief.ctrlC();
        assertThat(relief.count("Packing: order 6")).isEqualTo(4);
        assertThat(lab.queues().drainTexts(Tasks.FAILED)).containsExactly("order 6, no address");

        say("After four tries it is in " + Tasks.FAILED + ". Last, work that sends an answer back.");
        lab.launch("server", StockServer.class).awaitLine("Waiting");
        assertThat(lab.launch("client", StockClient.class).awaitSuccess().lines())
                .endsWith("Answer: tea: 12 in stock", "Answer: coffee: 3 in stock");
    }
}
