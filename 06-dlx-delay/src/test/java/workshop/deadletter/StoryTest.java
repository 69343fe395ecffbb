package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.deadletter.Fixtures.awaitReady;
import static workshop.lab.Narration.say;

import org.junit.jupiter.api.Test;
import workshop.deadletter.deadline.Canceller;
import workshop.deadletter.deadline.Checkout;
import workshop.deadletter.parcel.Warehouse;
import workshop.deadletter.parking.Parked;
import workshop.deadletter.retry.Shipper;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

/** What {@code ./workshop run 06} shows. */
@LabTest
class StoryTest {
    @Test
    void deadlinesOutliveACrashAndFailuresHaveSomewhereToGo(Sandbox lab) throws Exception {
        lab.redis();
        say("Three orders have 3 seconds to be paid. Their deadlines wait in a queue.");
        lab.launch("checkout", Checkout.class).awaitSuccess();

        say("The broker is killed and restarted. Then the canceller starts.");
        lab.node().kill();
        lab.node().start();
        Child canceller = lab.launch("canceller", Canceller.class)
                .awaitLine("Cancelled: order 1")
                .awaitLine("Left alone: order 2")
                .awaitLine("Cancelled: order 3");
        canceller.ctrlC();

        say("Four parcels. Lima is down, Oslo is busy, and the third cannot be read. Paris waits for none of them.");
        lab.launch("warehouse", Warehouse.class).awaitSuccess();
        Child shipper = lab.launch("shipper", Shipper.class)
                .awaitLine("Shipped: parcel 4 to Paris")
                .awaitLine("Shipped: parcel 2 to Oslo")
                .awaitLine("Parking parcel 1 to Lima after attempt 4");
        awaitReady(lab, Topology.PARKED, 2);
        shipper.ctrlC();

        say("Two were shipped and two are parked, each with its reason.");
        assertThat(lab.launch("parked", Parked.class).awaitSuccess().lines())
                .map(line -> line.replaceFirst("id [-0-9a-f]{36}", "id ..."))
                .containsExactly(
                        "Parked messages: 2",
                        "<parcel 3/>: the body is not 'parcel NUMBER to CITY' (id ..., from lesson06.shipments)",
                        "parcel 1 to Lima: the Lima depot is down (id ..., from lesson06.shipments)");

        say("Lima is back, so we replay.");
        awaitReady(lab, Topology.PARKED, 2);
        lab.launch("parked", Parked.class, "replay").awaitSuccess();
        Child fixed = lab.launch("shipper", Shipper.class, "fixed").awaitLine("Shipped: parcel 1 to Lima");
        awaitReady(lab, Topology.PARKED, 1);
        fixed.ctrlC();

        assertThat(lab.queues().drainTexts(Topology.PARKED)).containsExactly("<parcel 3/>");
        assertThat(lab.queues().ready(Topology.SHIPMENTS)).isZero();
        say("Three parcels are shipped, and the unreadable one is parked again. None was lost.");
    }
}
