package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.deadletter.Fixtures.awaitReady;
import static workshop.deadletter.Fixtures.parked;
import static workshop.deadletter.Fixtures.publisher;
import static workshop.deadletter.Fixtures.rejectNext;
import static workshop.deadletter.Fixtures.text;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.common.ConfirmedPublisher;
import workshop.deadletter.parcel.DemoCourier;
import workshop.deadletter.parking.Parked;
import workshop.deadletter.retry.Retry;
import workshop.deadletter.retry.Shipper;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

@LabTest
class ParkedTest {
    @Test
    void lookingDropsAMessageUnlessTheDeliveryLimitIsOff(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Topology.declareQueue(channel, Topology.PARKED, Map.of("x-queue-type", "quorum"));
        look(lab, 21);
        lab.publish("", Topology.PARKED, List.of("sentinel"));
        assertThat(lab.drainTexts(Topology.PARKED)).containsExactly("sentinel");

        channel.queueDelete(Topology.PARKED);
        new Topology(Duration.ofMinutes(1), List.of()).declare(channel);
        look(lab, 25);
        assertThat(parked(lab, 1)).containsExactly("parcel: unknown");
    }

    private static void look(Sandbox lab, int times) throws Exception {
        Connection connection = lab.factory().newConnection();
        lab.publish("", Topology.PARKED, List.of("parcel"));
        for (int look = 0; look < times; look++) {
            awaitReady(lab, Topology.PARKED, 1);
            assertThat(Parked.list(connection)).hasSize(1);
        }
    }

    @Test
    void replaySendsEachBackToItsQueueAndKeepsWhatHasNowhereToGo(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        new Topology(Duration.ofMinutes(1), List.of()).declare(channel);
        ConfirmedPublisher publisher = publisher(lab);
        lab.publish("", Topology.PARKED, List.of("stray"));
        lab.publish("", Topology.DEADLINES, List.of("order 1"));
        rejectNext(channel, Topology.DEADLINES, /* requeue= */ false);
        awaitReady(lab, Topology.PARKED, 2);
        Shipper.consume(lab.channel(), publisher, new Retry(new DemoCourier(), List.of()));
        lab.publish("", Topology.SHIPMENTS, List.of("parcel 1 to Lima"));
        awaitReady(lab, Topology.PARKED, 3);
        List<String> report = new ArrayList<>();
        Consumer<String> slowly = line -> {
            report.add(line);
            if (line.contains("Lima")) {
                awaitReady(lab, Topology.PARKED, 1); // it has failed again, in time to be taken a second time
            }
        };

        assertThatThrownBy(() -> Parked.replay(channel.getConnection(), publisher, slowly))
                .hasMessageContaining("Messages not replayed: 1.");

        assertThat(report).hasSize(3).endsWith("Replayed: order 1", "Replayed: parcel 1 to Lima");
        assertThat(lab.drainTexts(Topology.DEADLINES)).containsExactly("order 1");
        assertThat(parked(lab, 2))
                .containsExactlyInAnyOrder("stray: unknown", "parcel 1 to Lima: the Lima depot is down");
        assertThat(lab.drain(Topology.PARKED))
                .filteredOn(message -> text(message).contains("Lima"))
                .singleElement()
                .satisfies(
                        message -> assertThat(message.getProps().getHeaders()).containsEntry("attempts", 1));
    }

    @Test
    void anUnknownArgumentIsExplained(Sandbox lab) {
        Child parked = lab.launch("parked", Parked.class, "purge");

        assertThat(parked.awaitExit()).isEqualTo(1);
        assertThat(parked.lines()).containsExactly("Unknown arguments: purge", "Next: give none, or the word replay");
        assertThatThrownBy(() -> new DemoCourier("mended")).hasMessageContaining("Unknown arguments: mended");
    }
}
