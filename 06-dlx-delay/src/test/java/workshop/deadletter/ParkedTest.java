package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.deadletter.Fixtures.awaitReady;
import static workshop.deadletter.Fixtures.list;
import static workshop.deadletter.Fixtures.parked;
import static workshop.deadletter.Fixtures.properties;
import static workshop.deadletter.Fixtures.publisher;
import static workshop.deadletter.Fixtures.rejectNext;
import static workshop.deadletter.Fixtures.send;
import static workshop.deadletter.Fixtures.text;

import com.rabbitmq.client.Channel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.deadletter.parcel.DemoCourier;
import workshop.deadletter.parking.DeliveryLimit;
import workshop.deadletter.parking.Parked;
import workshop.deadletter.parking.ParkingQueue;
import workshop.deadletter.retry.Retry;
import workshop.deadletter.retry.Shipper;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

/** Listing and replaying. {@link ParkedUnderALimitTest} adds a delivery limit. */
@LabTest
class ParkedTest {
    @Test
    void lookingDropsAMessageUnlessTheDeliveryLimitIsOff(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Topology.declareQueue(channel, Topology.PARKED, Map.of("x-queue-type", "quorum"));
        takeAndHandBack(lab, 21);
        lab.queues().publish("", Topology.PARKED, List.of("sentinel"));
        assertThat(lab.queues().drainTexts(Topology.PARKED)).containsExactly("sentinel");

        channel.queueDelete(Topology.PARKED);
        new Topology(Duration.ofMinutes(1), List.of()).declare(channel);
        takeAndHandBack(lab, 25);
        assertThat(parked(lab, 1)).containsExactly("parcel: unknown");

        lab.queues().policy("strict", Topology.PARKED, Map.of("delivery-limit", 5)); // overrides the argument -1
        lab.queues().drain(Topology.PARKED);
        takeAndHandBack(lab, 6);
        lab.queues().publish("", Topology.PARKED, List.of("sentinel"));
        assertThat(lab.queues().drainTexts(Topology.PARKED)).containsExactly("sentinel");
    }

    private static void takeAndHandBack(Sandbox lab, int times) throws Exception {
        Channel channel = lab.channel();
        lab.queues().publish("", Topology.PARKED, List.of("parcel"));
        for (int look = 0; look < times; look++) {
            rejectNext(channel, Topology.PARKED, /* requeue= */ true);
        }
        channel.close();
    }

    @Test
    void replaySendsEachBackToItsQueueAndKeepsWhatHasNowhereToGo(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        new Topology(Duration.ofMinutes(1), List.of()).declare(channel);
        lab.queues().publish("", Topology.PARKED, List.of("stray"));
        send(channel, Topology.PARKED, properties().headers(Map.of("parked-from", Topology.PARKED)), "loop");
        send(channel, Topology.PARKED, properties().headers(Map.of("parked-from", "gone")), "orphan");
        lab.queues().publish("", Topology.DEADLINES, List.of("order 1"));
        rejectNext(channel, Topology.DEADLINES, /* requeue= */ false);
        awaitReady(lab, Topology.PARKED, 4);
        Shipper.consume(lab.channel(), publisher(lab), new Retry(new DemoCourier(), List.of()));
        lab.queues().publish("", Topology.SHIPMENTS, List.of("parcel 1 to Lima"));
        awaitReady(lab, Topology.PARKED, 5);
        List<String> report = new ArrayList<>();
        Consumer<String> slowly = line -> {
            report.add(line);
            if (line.contains("Lima")) {
                awaitReady(lab, Topology.PARKED, 1); // it has failed again, in time to be taken a second time
            }
        };

        try (ParkingQueue queue = new ParkingQueue(Broker.at(lab.url()), Topology.PARKED, DeliveryLimit.NONE)) {
            assertThatThrownBy(() -> Parked.replay(queue, null, slowly))
                    .hasMessageContaining("Messages not replayed: 3.");
        }

        assertThat(report)
                .containsExactly(
                        "Still parked: stray: its headers name no queue that it came from",
                        "Still parked: loop: its headers name no queue that it came from",
                        "Still parked: orphan: there is no queue 'gone'",
                        "Replayed: order 1",
                        "Replayed: parcel 1 to Lima");
        assertThat(lab.queues().drainTexts(Topology.DEADLINES)).containsExactly("order 1");
        assertThat(parked(lab, 4)).contains("stray: unknown", "parcel 1 to Lima: the Lima depot is down");
        assertThat(lab.queues().drain(Topology.PARKED))
                .filteredOn(message -> text(message).contains("Lima"))
                .singleElement()
                .satisfies(
                        message -> assertThat(message.getProps().getHeaders()).containsEntry("attempts", 1));
    }

    @Test
    void aMessageThatDiedInTheParkingQueueTooGoesBackToItsFirstQueue(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        new Topology(Duration.ofMinutes(1), List.of()).declare(channel);
        lab.queues()
                .policy(
                        "everything",
                        Topology.PARKED,
                        Map.of("dead-letter-exchange", "", "dead-letter-routing-key", Topology.PARKED));
        lab.queues().publish("", Topology.DEADLINES, List.of("order 1"));
        rejectNext(channel, Topology.DEADLINES, /* requeue= */ false);
        rejectNext(channel, Topology.PARKED, /* requeue= */ false);
        channel.close();

        assertThat(list(lab, Topology.PARKED, DeliveryLimit.NONE, 1))
                .containsExactly("order 1: rejected (id order 1, from lesson06.deadlines)");
    }

    @Test
    void wrongArgumentsAreExplained(Sandbox lab) throws Exception {
        Child noQueue = lab.launch("parked", Parked.class, "purge");
        Child noCommand = lab.launch("parked", Parked.class, Topology.PARKED, "purge");
        Child nothingYet = lab.launch("parked", Parked.class);

        assertThat(noQueue.awaitExit()).isEqualTo(1);
        assertThat(noQueue.lines())
                .containsExactly(
                        "There is no queue 'purge'.", "Next: check its name. The arguments are [QUEUE] [replay [ID]]");
        assertThat(noCommand.awaitExit()).isEqualTo(1);
        assertThat(noCommand.lines()).startsWith("Unknown arguments: lesson06.parked purge");
        assertThat(nothingYet.awaitSuccess().lines()).containsExactly("Parked messages: 0");
        assertThatThrownBy(() -> new DemoCourier("mended")).hasMessageContaining("Unknown arguments: mended");
    }
}
