package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.deadletter.Fixtures.awaitReady;

import java.util.List;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import workshop.common.Redis;
import workshop.deadletter.counting.CountingShipper;
import workshop.deadletter.deadline.Canceller;
import workshop.deadletter.retry.Shipper;
import workshop.deadletter.spring.SpringShop;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** The mains while a server is down. An outage is no fault of a message, so nothing is parked for it. */
@LabTest
class OutageTest {
    private static final String WAITING = "Waiting out an outage";

    @Test
    void redisDownPastTheConsumerTimeoutParksNothingAndStopsNothing(Sandbox lab) throws Exception {
        Topology.SHOP.declare(lab.channel());
        lab.queues().policy("impatient", "^lesson06\\.(deadlines|shipments)$", Map.of("consumer-timeout", 200));
        Link redis = lab.link(lab.redis());
        Map<String, String> viaLink = Map.of("REDIS_URL", "redis://127.0.0.1:" + redis.port());
        try (Sandbox other = Sandbox.open(1)) { // Spring gets queues of its own
            Topology.SHOP.declare(other.channel());
            other.queues().policy("impatient", "^lesson06\\.deadlines$", Map.of("consumer-timeout", 200));
            Child canceller = lab.launch("canceller", viaLink, Canceller.class);
            Child counting = lab.launch("counting", viaLink, CountingShipper.class);
            Child spring = other.launch("spring", viaLink, SpringShop.class);
            List<Child> all = List.of(canceller, counting, spring);
            all.forEach(main -> main.awaitLine("Ctrl-C stops"));

            redis.takeDown();
            lab.queues().publish("", Topology.DEADLINES, Ledger.ids("order ", 5));
            lab.queues().publish("", Topology.SHIPMENTS, List.of("parcel 1 to Paris", "parcel 2 to Rome"));
            other.queues().publish("", Topology.DEADLINES, Ledger.ids("order ", 5));
            all.forEach(main -> main.awaitLine(WAITING));
            Thread.sleep(3_000); // time for more consumer timeouts than the delivery limit allows
            for (Sandbox each : List.of(lab, other)) { // or a busy machine would cause further timeouts
                each.management().deletePolicy(each.vhost(), "impatient");
            }
            redis.restore();

            canceller.awaitLines("Cancelled", 5).awaitLine("order 5");
            spring.awaitLines("Cancelled", 5).awaitLine("order 5");
            counting.awaitLine("Shipped: parcel 1").awaitLine("Shipped: parcel 2");
            assertThat(counting.count("Shipped")).isEqualTo(2);
            assertThat(lab.queues().ready(Topology.PARKED) + other.queues().ready(Topology.PARKED))
                    .isZero();

            // Ctrl-C in a second outage hands back what each holds.
            redis.takeDown();
            long[] before = all.stream().mapToLong(main -> main.count(WAITING)).toArray();
            lab.queues().publish("", Topology.DEADLINES, List.of("order 6"));
            other.queues().publish("", Topology.DEADLINES, List.of("order 6"));
            canceller.awaitLines(WAITING, (int) before[0] + 1);
            spring.awaitLines(WAITING, (int) before[2] + 1);
            all.parallelStream().forEach(Child::ctrlC);
            awaitReady(lab, Topology.DEADLINES, 1);
            awaitReady(other, Topology.DEADLINES, 1);
        }
    }

    @Test
    void aCountThatRedisMadeButDidNotReportIsNotMadeAgain(Sandbox lab) throws Exception {
        Topology.SHOP.declare(lab.channel());
        Link link = lab.link(lab.redis());
        var direct = Fixtures.redis(lab);
        var viaLink = lab.closeLater(Redis.at("redis://127.0.0.1:" + link.port()));
        var countsAtWork = new LinkedBlockingQueue<String>();
        String key = "lesson06.attempts.parcel 1 to Paris";
        new CountingShipper(lab.channel(), viaLink, parcel -> countsAtWork.add(direct.get(key)))
                .consume(Topology.SHIPMENTS);

        link.swallowReplies();
        lab.queues().publish("", Topology.SHIPMENTS, List.of("parcel 1 to Paris"));
        Wait.until("Redis has counted", () -> direct.exists(key));
        link.cut();

        assertThat(countsAtWork.take()).isEqualTo("1");
    }

    @Test
    void anAlarmParksNothingAndCtrlCStillWorks(Sandbox lab) throws Exception {
        lab.redis();
        try (Sandbox other = Sandbox.open(1)) {
            for (Sandbox each : List.of(lab, other)) {
                Topology.SHOP.declare(each.channel());
                each.queues().publish("", Topology.SHIPMENTS, List.of("parcel 1 to Oslo"));
            }
            Map<String, String> redis = Map.of("REDIS_URL", lab.redisUrl());
            lab.node().raiseMemoryAlarm();
            List<Child> stopped =
                    List.of(lab.launch("shipper", Shipper.class), other.launch("spring", redis, SpringShop.class));
            stopped.forEach(main -> main.awaitLine(WAITING));
            stopped.parallelStream().forEach(Child::ctrlC);
            assertThat(stopped).noneMatch(main -> main.output().contains("Parking"));

            List<Child> patient =
                    List.of(lab.launch("shipper", Shipper.class), other.launch("spring", redis, SpringShop.class));
            patient.forEach(main -> main.awaitLine(WAITING));
            lab.node().clearMemoryAlarm();

            patient.forEach(main -> main.awaitLine("Shipped: parcel 1 to Oslo"));
            assertThat(lab.queues().ready(Topology.PARKED) + other.queues().ready(Topology.PARKED))
                    .isZero();
        }
    }
}
