package workshop.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.deadletter.Fixtures.DEAD;
import static workshop.deadletter.Fixtures.parked;
import static workshop.deadletter.Fixtures.properties;
import static workshop.deadletter.Fixtures.publisher;
import static workshop.deadletter.Fixtures.redis;
import static workshop.deadletter.Fixtures.send;
import static workshop.deadletter.Fixtures.takeAll;
import static workshop.deadletter.Fixtures.text;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.impl.LongStringHelper;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisClient;
import workshop.common.ConfirmedPublisher;
import workshop.common.Text;
import workshop.deadletter.deadline.Checkout;
import workshop.deadletter.deadline.Orders;
import workshop.deadletter.parcel.Courier;
import workshop.deadletter.parcel.DemoCourier;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.RawProperties;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** What the canceller and the shipper must do, with the plain client and with Spring alike. */
@LabTest
abstract class ShopContract {
    static final Topology QUICK =
            new Topology(Duration.ofMillis(50), List.of(Duration.ofMillis(60), Duration.ofMillis(180)));

    private final Ledger ledger = new Ledger("parcels");
    private final List<Long> triesForLima = new CopyOnWriteArrayList<>();
    private final Courier demo = new DemoCourier();
    private final Courier courier = parcel -> {
        if (parcel.city().equals("Lima")) {
            triesForLima.add(System.currentTimeMillis());
        }
        demo.book(parcel);
        ledger.applied(parcel.toString());
    };

    /** Declares {@link #QUICK} and starts both consumers. */
    abstract void start(Sandbox lab, Orders orders, Courier courier) throws Exception;

    @Test
    void unpaidOrdersAreCancelledAndPaidOnesLeftAlone(Sandbox lab) throws Exception {
        RedisClient redis = redis(lab);
        Orders orders = new Orders(redis);
        start(lab, orders, courier);
        ConfirmedPublisher publisher = publisher(lab);
        assertThat(orders.pay("order 2")).isTrue();

        for (String order : List.of("order 1", "order 2", "order 1", "order 3", "no order")) {
            Checkout.startDeadline(publisher, QUICK.timeToPay(), order).join().orThrow();
        }

        assertThat(parked(lab, 1)).containsExactly("no order: rejected");
        assertThat(orders.pay("order 3")).isFalse();
        assertThat(redis.hgetAll("lesson06.orders"))
                .isEqualTo(Map.of("order 1", "cancelled", "order 2", "paid", "order 3", "cancelled"));
    }

    @Test
    void failuresWaitLongerEachTimeAndAreThenParked(Sandbox lab) throws Exception {
        start(lab, new Orders(redis(lab)), courier);
        ledger.confirmed(List.of("parcel 2 to Oslo", "parcel 3 to Paris"));

        lab.queues()
                .publish("", Topology.SHIPMENTS, List.of("parcel 1 to Lima", "parcel 2 to Oslo", "parcel 3 to Paris"));

        assertThat(parked(lab, 1)).containsExactly("parcel 1 to Lima: the Lima depot is down");
        Wait.untilAsserted(() -> assertThat(ledger.report()).endsWith("Done: 2. None lost, none done twice."));
        assertThat(triesForLima).hasSize(3);
        assertThat(triesForLima.get(1) - triesForLima.get(0)).isGreaterThanOrEqualTo(59); // whole milliseconds
        assertThat(triesForLima.get(2) - triesForLima.get(1)).isGreaterThanOrEqualTo(179);
        AMQP.BasicProperties kept = lab.queues().drain(Topology.PARKED).get(0).getProps();
        assertThat(kept.getMessageId()).isEqualTo("parcel 1 to Lima");
        assertThat(kept.getDeliveryMode()).isEqualTo(2);
    }

    @Test
    void malformedBodiesAndOddHeadersAreParkedAndTheConsumerCarriesOn(Sandbox lab) throws Exception {
        start(lab, new Orders(redis(lab)), courier);
        Channel channel = lab.channel();
        Topology.declareQueue(channel, DEAD, Map.of());
        List<String> bodies = List.of("", "\0\n", "parcel 99999999999 to Rome", "x".repeat(200_000));
        List<Object> counts = List.of("two", -1, Long.MAX_VALUE, 1.5, List.of(1), new byte[] {1});

        for (String body : bodies) {
            send(channel, Topology.SHIPMENTS, properties(), body);
        }
        for (Object count : counts) {
            send(channel, Topology.SHIPMENTS, properties().headers(Map.of("attempts", count)), "parcel 1 to Rome");
        }
        Map<String, Object> headers = Map.of("CC", List.of(DEAD), "x-death", "odd", "trace", "abc");
        send(
                channel,
                Topology.SHIPMENTS,
                properties().headers(headers).expiration("600000").userId("guest"),
                "?");
        send(channel, Topology.SHIPMENTS, properties().headers(Map.of("x-death", List.of(1))), "odd deaths");
        ledger.confirmed("parcel 2 to Paris");
        lab.queues().publish("", Topology.SHIPMENTS, List.of("parcel 2 to Paris"));

        Wait.untilAsserted(() -> assertThat(ledger.report()).endsWith("Done: 1. None lost, none done twice."));
        List<String> lines = parked(lab, 12);
        assertThat(lines)
                .filteredOn(line -> line.endsWith("is not 'parcel NUMBER to CITY'"))
                .hasSize(6);
        assertThat(lines)
                .filteredOn(line -> line.endsWith("header is not a count"))
                .hasSize(6);
        AMQP.BasicProperties last = lab.queues().drain(Topology.PARKED).stream()
                .filter(message -> text(message).equals("?"))
                .findFirst()
                .orElseThrow()
                .getProps();
        assertThat(last.getHeaders()).containsKey("trace").containsEntry("attempts", 1);
        assertThat(last.getHeaders()).containsKeys("original-CC", "original-expiration", "original-user-id");
        assertThat(last.getExpiration()).isNull();
        assertThat(last.getUserId()).isNull();
        assertThat(lab.queues().ready(DEAD)).as("the original alone went to CC").isEqualTo(1);
    }

    @Test
    void theOriginalIsParkedWhenItsCopyIsNotConfirmed(Sandbox lab) throws Exception {
        start(lab, new Orders(redis(lab)), courier);
        Channel channel = lab.channel();
        String firstDelay =
                Topology.delayQueue(Topology.SHIPMENTS, QUICK.retryDelays().get(0));

        channel.queueDelete(firstDelay);
        lab.queues().publish("", Topology.SHIPMENTS, List.of("parcel 1 to Lima"));

        assertThat(parked(lab, 1)).containsExactly("parcel 1 to Lima: rejected");
    }

    @Test
    void aCopyKeepsEveryByteAndWhatCannotBeCopiedIsParkedByTheBroker(Sandbox lab) throws Exception {
        start(lab, new Orders(redis(lab)), courier);
        Channel channel = lab.channel();
        byte[] notText = {(byte) 0xd5, (byte) 0xc5, (byte) 0xff};
        Map<String, Object> headers = Map.of("bytes", LongStringHelper.asLongString(notText), "x-delay", 5);
        AMQP.BasicProperties sent =
                properties().messageId("gbk").deliveryMode(1).headers(headers).build();

        send(channel, Topology.SHIPMENTS, sent, notText);
        send(channel, Topology.DEADLINES, sent, notText);
        send(channel, Topology.SHIPMENTS, new RawProperties(notText), "parcel 1 to Lima".getBytes(UTF_8));
        send(channel, Topology.SHIPMENTS, properties().headers(Map.of("big", "x".repeat(130_700))), "parcel 2 to Lima");

        assertThat(parked(lab, 4))
                .containsExactlyInAnyOrder(
                        Text.show(notText) + ": the body is not UTF-8 text",
                        Text.show(notText) + ": rejected",
                        "parcel 1 to Lima: rejected",
                        "parcel 2 to Lima: the Lima depot is down");
        AMQP.BasicProperties copy = takeAll(lab, Topology.PARKED, 4).stream()
                .map(GetResponse::getProps)
                .filter(each ->
                        "gbk".equals(each.getMessageId()) && each.getHeaders().containsKey("parked-from"))
                .findFirst()
                .orElseThrow();
        Map<String, Object> others = new HashMap<>(copy.getHeaders());
        others.keySet().removeIf(name -> name.matches("attempts|parked-(from|reason)|x-(delivery|acquired)-count"));
        assertThat(copy.builder().headers(others).build()).isEqualTo(sent);
    }
}
