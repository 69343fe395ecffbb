package workshop.common;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;

import com.rabbitmq.client.Channel;
import java.io.BufferedReader;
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
        lab.queues().publish("", Sample.QUEUE, Ledger.ids("order ", 200));
        Child consumer = lab.launch("consumer", Sample.class, "consumer")
                .awaitLine("Waiting")
                .awaitLine("Started");

        consumer.ctrlC();

        assertThat(consumer.count("Done")).isEqualTo(consumer.count("Started")).isBetween(3L, 199L);
        assertThat(lab.queues().drain(Sample.QUEUE))
                .hasSize(200 - (int) consumer.count("Done"))
                .noneMatch(message -> message.getEnvelope().isRedeliver());
    }

    @Test
    void ctrlCFinishesTheWorkInHandEvenBeforeTheMainWaitsForIt(Sandbox lab) throws Exception {
        Sample.declare(lab.channel());
        lab.queues().publish("", Sample.QUEUE, Ledger.ids("order ", 200));
        Child consumer = lab.launch("consumer", Sample.class, "late consumer")
                .awaitLine("Late")
                .awaitLine("Started");

        consumer.ctrlC();

        assertThat(consumer.count("Done")).isEqualTo(consumer.count("Started"));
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

        lab.queues().publish("", Sample.QUEUE, List.of("poison", "next"));

        assertThat(consumer.awaitExit()).isEqualTo(1);
        assertThat(consumer.output())
                .contains("a bug", "consumer of " + Sample.QUEUE, "id poison", "\tat workshop.common.Sample")
                .doesNotContain("Done");
        Wait.until("both are back in the queue", () -> lab.queues().ready(Sample.QUEUE) == 2);
    }

    @Test
    void aConnectionLostInTheMiddleOfTheWorkIsSurvived(Sandbox lab) throws Exception {
        Link link = lab.link();
        Child consumer = lab.launch("consumer", Map.of("RABBITMQ_URL", lab.url(link.port())), Sample.class, "consumer");
        consumer.awaitLine("Waiting");
        link.before(ACK, link::takeDown); // by then the work on order 2 begins

        lab.queues().publish("", Sample.QUEUE, Ledger.ids("order ", 5));
        consumer.awaitLine("reconnecting");
        link.restore();

        consumer.awaitLine("Done order 5").ctrlC();
        assertThat(lab.queues().ready(Sample.QUEUE)).isZero();
    }

    @Test
    void aHandlersOwnNetworkFailureIsNotBlamedOnRabbitMq(Sandbox lab) throws Exception {
        Child consumer = lab.launch("consumer", Sample.class, "consumer").awaitLine("Waiting");

        lab.queues().publish("", Sample.QUEUE, List.of("call"));

        assertThat(consumer.awaitExit()).isEqualTo(1);
        assertThat(consumer.output()).contains("ConnectException", "\tat ").doesNotContain("No RabbitMQ answers");
    }

    @Test
    void runningOutOfMemoryEndsTheProgramWithTheCureAndLosesNothing(Sandbox lab) throws Exception {
        Channel channel = Sample.declare(lab.channel());
        for (int i = 0; i < 12; i++) {
            channel.basicPublish("", Sample.QUEUE, null, new byte[10 << 20]);
        }
        Wait.until("all are in the queue", () -> lab.queues().ready(Sample.QUEUE) == 12);

        Child consumer = lab.launch("consumer", Map.of("-Xmx64m", ""), Sample.class, "consumer", "100");

        assertThat(consumer.awaitExit()).as(consumer.output()).isEqualTo(1);
        assertThat(consumer.output()).contains("ran out of memory", "lower the prefetch");
        Wait.until("the rest are back", () -> lab.queues().ready(Sample.QUEUE) >= 12 - consumer.count("Done"));

        // The same with no Subscription, as under Spring.
        Child plain = lab.launch("plain", Map.of("-Xmx64m", ""), Sample.class, "plain consumer");
        assertThat(plain.awaitExit()).as(plain.output()).isEqualTo(1);
        assertThat(plain.output()).contains("ran out of memory");
    }

    @Test
    void ctrlCWithALongBacklogInHandSaysSoAndHandsMostOfItBack(Sandbox lab) throws Exception {
        Sample.declare(lab.channel());
        lab.queues().publish("", Sample.QUEUE, Ledger.ids("order ", 200));
        Child consumer =
                lab.launch("consumer", Sample.class, "consumer", "1000").awaitLine("Waiting");

        consumer.awaitLine("Done").ctrlC();

        assertThat(consumer.output()).contains("Finishing the work in hand");
        assertThat(consumer.count("Done")).isEqualTo(consumer.count("Started")).isLessThan(100);
        Wait.until("the rest are back", () -> lab.queues().ready(Sample.QUEUE) == 200 - consumer.count("Done"));
    }

    @Test
    void whenNothingTakesTheOutputNoMoreMessagesAreUsedUp(Sandbox lab) throws Exception {
        List<String> command = Child.javaCommand(System.getProperty("java.class.path"));
        command.addAll(List.of(Sample.class.getName(), "consumer"));
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("RABBITMQ_URL", lab.url());
        Process consumer = builder.start();
        lab.closeLater(consumer::destroyForcibly);
        try (BufferedReader head = consumer.inputReader()) {
            assertThat(head.readLine()).isEqualTo("Waiting");
        }

        lab.queues().publish("", Sample.QUEUE, Ledger.ids("order ", 5));

        Wait.until("it has ended", () -> !consumer.isAlive());
        assertThat(consumer.errorReader().readLine()).contains("Nothing takes the output");
        Wait.until("all are back", () -> lab.queues().ready(Sample.QUEUE) == 5);
    }
}
