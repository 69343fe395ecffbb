package workshop.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.deadletter.Fixtures.DEAD;
import static workshop.deadletter.Fixtures.awaitReady;
import static workshop.deadletter.Fixtures.declareDeadLettering;
import static workshop.deadletter.Fixtures.parked;
import static workshop.deadletter.Fixtures.properties;
import static workshop.deadletter.Fixtures.publisher;
import static workshop.deadletter.Fixtures.redis;
import static workshop.deadletter.Fixtures.send;
import static workshop.deadletter.Fixtures.take;
import static workshop.deadletter.Fixtures.text;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisClient;
import workshop.common.ConfirmedPublisher;
import workshop.common.Subscription;
import workshop.deadletter.counting.CountingShipper;
import workshop.deadletter.parcel.DemoCourier;
import workshop.deadletter.parcel.Parcel;
import workshop.deadletter.retry.Retry;
import workshop.deadletter.retry.Shipper;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.RawProperties;
import workshop.lab.Sandbox;

@LabTest
class PoisonTest {
    private static final String CLASSIC = "lesson06.classic";
    private static final List<String> PARCELS = List.of("parcel 1 to Lima", "parcel 2 to Paris");

    @Test
    void aClassicQueueRequeuesForEverUntilRedisCountsTheAttempts(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        declareDeadLettering(channel, CLASSIC, Map.of());
        lab.queues().publish("", CLASSIC, PARCELS);
        for (int attempt = 0; attempt < 100; attempt++) {
            GetResponse message = take(channel, CLASSIC);
            assertThat(text(message)).isEqualTo("parcel 1 to Lima");
            channel.basicReject(message.getEnvelope().getDeliveryTag(), /* requeue= */ true);
        }
        send(channel, CLASSIC, properties(), "parcel 3 to Nowhere"); // no id
        send(channel, CLASSIC, new RawProperties((byte) 0xfe), "parcel 4 to Rome".getBytes(UTF_8)); // no readable id

        RedisClient redis = redis(lab);
        List<String> tries = new CopyOnWriteArrayList<>();
        new CountingShipper(lab.channel(), redis, parcel -> {
                    tries.add(parcel.city());
                    new DemoCourier().book(parcel);
                })
                .consume(CLASSIC);

        awaitReady(lab, DEAD, 3);
        assertThat(tries).containsExactly("Lima", "Lima", "Lima", "Paris");
        assertThat(lab.queues().drainTexts(DEAD))
                .containsExactly("parcel 1 to Lima", "parcel 3 to Nowhere", "parcel 4 to Rome");
        assertThat(redis.keys("*")).isEmpty();
    }

    @Test
    void theCountInRedisSurvivesCrashes(Sandbox lab) throws Exception {
        RedisClient redis = redis(lab);
        Topology.SHOP.declare(lab.channel());
        lab.queues().publish("", Topology.SHIPMENTS, List.of("parcel 1 to Atlantis", "parcel 2 to Paris"));
        for (int crash = 0; crash < CountingShipper.MAX_ATTEMPTS; crash++) {
            awaitCrash(lab, new CountingShipper(lab.channel(), redis, PoisonTest::crash).consume(Topology.SHIPMENTS));
        }
        assertThat(redis.ttl("lesson06.attempts.parcel 1 to Atlantis")).isPositive();

        Child shipper = lab.launch("shipper", CountingShipper.class).awaitLine("Shipped: parcel 2 to Paris");

        assertThat(shipper.output()).contains("Parking parcel 1 to Atlantis after 3 attempts");
        assertThat(parked(lab, 1)).containsExactly("parcel 1 to Atlantis: rejected");
    }

    @Test
    void theDeliveryLimitParksAMessageThatCrashesItsConsumer(Sandbox lab) throws Exception {
        Topology.SHOP.declare(lab.channel());
        lab.queues().publish("", Topology.SHIPMENTS, List.of("parcel 1 to Atlantis", "parcel 2 to Paris"));
        Retry retry = new Retry(PoisonTest::crash, List.of());
        ConfirmedPublisher publisher = publisher(lab);
        for (int crash = 0; crash < Topology.DELIVERY_LIMIT; crash++) {
            awaitCrash(lab, Shipper.consume(lab.channel(), publisher, retry));
        }

        assertThat(lab.launch("shipper", Shipper.class).awaitLine("Crashing").awaitExit())
                .isEqualTo(1);

        assertThat(parked(lab, 1)).containsExactly("parcel 1 to Atlantis: delivery_limit");
        assertThat(lab.queues().drainTexts(Topology.SHIPMENTS)).containsExactly("parcel 2 to Paris");
    }

    private static void crash(Parcel parcel) {
        throw new StackOverflowError(parcel.toString());
    }

    private static void awaitCrash(Sandbox lab, Subscription subscription) {
        assertThatThrownBy(subscription.ended()::join).hasCauseInstanceOf(StackOverflowError.class);
        awaitReady(lab, Topology.SHIPMENTS, 2);
    }
}
