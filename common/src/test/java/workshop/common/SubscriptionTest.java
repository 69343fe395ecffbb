package workshop.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class SubscriptionTest {
    @Test
    void ctrlCFinishesWhatItHoldsAndTakesNoMore(Sandbox lab) throws Exception {
        Sample.declare(lab.channel());
        lab.publish("", Sample.QUEUE, Ledger.ids("order ", 200));
        Child consumer = lab.launch("consumer", Sample.class, "consumer")
                .awaitLine("Waiting")
                .awaitLine("Started");

        consumer.ctrlC();

        assertThat(consumer.count("Done")).isEqualTo(consumer.count("Started")).isBetween(3L, 199L);
        assertThat(lab.drain(Sample.QUEUE))
                .hasSize(200 - (int) consumer.count("Done"))
                .noneMatch(message -> message.getEnvelope().isRedeliver());
    }

    @Test
    void aDeletedQueueEndsTheProgramWithTheReason(Sandbox lab) throws Exception {
        Child consumer = lab.launch("consumer", Sample.class, "consumer").awaitLine("Waiting");

        lab.channel().queueDelete(Sample.QUEUE);

        assertThat(consumer.awaitExit()).isEqualTo(1);
        assertThat(consumer.output()).contains("cancelled the consumer").doesNotContain("\tat ");
    }

    @Test
    void aCallbackThatThrowsEndsTheProgramAndLosesNothing(Sandbox lab) throws Exception {
        Child consumer = lab.launch("consumer", Sample.class, "consumer").awaitLine("Waiting");

        lab.publish("", Sample.QUEUE, List.of("poison", "next"));

        assertThat(consumer.awaitExit()).isEqualTo(1);
        assertThat(consumer.output()).contains("a bug").doesNotContain("Done");
        Wait.until("both are back in the queue", () -> lab.ready(Sample.QUEUE) == 2);
    }

    @Test
    void aConnectionLostInTheMiddleOfTheWorkIsSurvived(Sandbox lab) throws Exception {
        Link link = lab.link();
        Child consumer = lab.launch("consumer", Map.of("RABBITMQ_URL", lab.url(link.port())), Sample.class, "consumer");
        consumer.awaitLine("Waiting");
        lab.publish("", Sample.QUEUE, Ledger.ids("order ", 5));
        consumer.awaitLine("Started order 1");

        link.takeDown();
        consumer.awaitLine("reconnecting");
        link.restore();

        consumer.awaitLine("Done order 5").ctrlC();
        assertThat(lab.ready(Sample.QUEUE)).isZero();
    }
}
