package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.RedisClient;
import workshop.common.Subscription;
import workshop.idempotency.OrderEvent.State;
import workshop.idempotency.ordering.StockCache;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class OrderingTest {
    private static final List<String> STATES = List.of("CREATED", "PAID", "SHIPPED");

    @ParameterizedTest
    @EnumSource
    void everyOrderOfArrivalWithRepeatsGivesTheSameHistory(Engine engine, Sandbox lab) throws Exception {
        Topology.declareQueue(lab.channel(), Topology.ORDERS);
        lab.queues().policy("no requeues", Topology.ORDERS + "$", Map.of("delivery-limit", 0));
        // Every sequence of four events that has all three states: 36 orders.
        Map<String, List<String>> arrivals = new LinkedHashMap<>();
        for (int n = 0; n < 81; n++) {
            List<String> states = Stream.of(n, n / 3, n / 9, n / 27)
                    .map(digit -> STATES.get(digit % 3))
                    .toList();
            if (states.containsAll(STATES)) {
                arrivals.put("order " + n, states);
            }
        }
        List<String> events = new ArrayList<>(List.of("unpaid SHIPPED", "order 1 EATEN"));
        arrivals.forEach((order, states) -> states.forEach(state -> events.add(order + " " + state)));
        List<Child> trackers = List.of(
                engine.launch(lab, "tracker", lab.url(), OrderTracker.class),
                engine.launch(lab, "tracker", lab.url(), OrderTracker.class));
        trackers.forEach(tracker -> tracker.awaitLine("Waiting for events"));

        lab.queues().publish("", Topology.ORDERS, events);
        Wait.until(
                "all but the garbled one are handled",
                () -> trackers.stream()
                                .mapToLong(tracker -> tracker.count(": entered") + tracker.count(": no change"))
                                .sum()
                        == events.size() - 1);
        trackers.forEach(Child::ctrlC);

        Database database = engine.open(lab, List.of());
        assertThat(arrivals).hasSize(36);
        for (String order : arrivals.keySet()) {
            assertThat(engine.history(database, order))
                    .as("%s", arrivals.get(order))
                    .isEqualTo(STATES);
        }
        assertThat(engine.history(database, "unpaid")).isEmpty();
        Wait.until("one is parked", () -> lab.queues().ready(Topology.parked(Topology.ORDERS)) > 0);
        assertThat(lab.queues().drainTexts(Topology.parked(Topology.ORDERS))).containsExactly("order 1 EATEN");
        assertThat(lab.queues().ready(Topology.ORDERS)).isZero();
    }

    @Test
    void aNackedEarlyEventComesStraightBackAheadOfTheOneThatItWaitsFor(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        channel.queueDeclare(
                Topology.ORDERS,
                /* durable= */ true,
                /* exclusive= */ false,
                /* autoDelete= */ false,
                Map.of("x-queue-type", "quorum"));
        lab.queues().publish("", Topology.ORDERS, List.of("order-1 PAID", "order-1 CREATED"));
        List<State> seen = new CopyOnWriteArrayList<>();
        channel.basicQos(1);

        channel.basicConsume(
                Topology.ORDERS,
                /* autoAck= */ false,
                new Subscription(channel, Topology.ORDERS, (consumerTag, delivery) -> {
                    seen.add(OrderEvent.from(new String(delivery.getBody(), UTF_8))
                            .state());
                    if (seen.size() <= 20) { // one more nack would drop it on RabbitMQ 4.2, but not on 4.3
                        channel.basicNack(
                                delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false, /* requeue= */ true);
                    }
                }));

        Wait.until("twenty nacks are answered", () -> seen.size() == 21);
        assertThat(seen).containsOnly(State.PAID);
        assertThat(lab.queues().ready(Topology.ORDERS))
                .as("the event that it waits for")
                .isOne();
    }

    @Test
    void theCacheNeverGoesBackToAnOlderVersion(Sandbox lab) throws Exception {
        RedisClient redis = Bank.redis(lab);
        Child cache = lab.launch("cache", StockCache.class).awaitLine("Waiting for events");

        lab.queues()
                .publish(
                        "",
                        Topology.STOCK,
                        List.of("tea v2 40", "tea v1 50", "tea v10 7", "tea", "tea v10 7", "tea v9 12"));

        assertThat(cache.awaitLines("tea v9", 1).lines())
                .containsSubsequence(
                        "tea v2 40: cached",
                        "tea v1 50: not newer",
                        "tea v10 7: cached",
                        "tea v10 7: not newer",
                        "tea v9 12: not newer");
        assertThat(redis.hgetAll(StockCache.ITEM + "tea")).isEqualTo(Map.of("version", "10", "quantity", "7"));
        Wait.until("the garbled one is parked", () -> lab.queues().ready(Topology.parked(Topology.STOCK)) == 1);
    }

    @Test
    void theCacheWaitsOutAnOutageAndParksOnlyBadEvents(Sandbox lab) throws Exception {
        lab.queues().policy("no requeues", Topology.STOCK + "$", Map.of("delivery-limit", 0));
        RedisClient redis = Bank.redis(lab);
        redis.set(StockCache.ITEM + "rice", "not a hash");
        redis.hset(StockCache.ITEM + "salt", "version", "not a number");
        Child cache = lab.launch("cache", StockCache.class).awaitLine("Waiting for events");
        Charset gbk = Charset.forName("GBK");
        List<String> bad = List.of("rice v1 1", "salt v1 1", "绿茶 v1 1");

        lab.redis().kill();
        Channel channel = lab.channel();
        for (String event : List.of("tea v1 5", bad.get(0), bad.get(1), bad.get(2), "tea v2 4")) {
            channel.basicPublish("", Topology.STOCK, null, event.getBytes(gbk));
        }
        cache.awaitLine(Bank.OUTAGE);
        lab.redis().start();

        assertThat(cache.awaitLine("tea v2 4: cached").lines()).contains("tea v1 5: cached");
        Wait.until("three are parked", () -> lab.queues().ready(Topology.parked(Topology.STOCK)) == 3);
        assertThat(lab.queues().drain(Topology.parked(Topology.STOCK)))
                .map(message -> new String(message.getBody(), gbk))
                .containsExactlyInAnyOrderElementsOf(bad);
    }
}
