package workshop.simple;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Narration.say;

import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

/** What {@code ./workshop run 01} shows. */
@LabTest
class StoryTest {
    @Test
    void ordersWaitInTheQueueUntilAConsumerComes(Sandbox lab) throws Exception {
        say("The producer sends three orders. Nobody is listening yet.");
        lab.launch("producer", Producer.class).awaitSuccess();
        assertThat(lab.queues().ready(Hello.QUEUE)).isEqualTo(3);

        say("The producer has exited, and 3 messages wait in " + Hello.QUEUE + ". Now the consumer starts.");
        Child consumer = lab.launch("consumer", Consumer.class).awaitLines("Received", 3);
        consumer.ctrlC();

        assertThat(consumer.lines())
                .containsSubsequence(
                        "Received: order 1: tea", "Received: order 2: crème brûlée", "Received: order 3: 绿茶");
        assertThat(lab.queues().ready(Hello.QUEUE)).isZero();
        say("The queue is empty. The two programs never ran at the same time.");
    }
}
