package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.deadletter.Fixtures.parked;
import static workshop.deadletter.Fixtures.publisher;
import static workshop.deadletter.Fixtures.redis;
import static workshop.deadletter.Fixtures.take;
import static workshop.deadletter.Fixtures.text;
import static workshop.lab.journal.Kind.ACK;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.deadletter.deadline.Canceller;
import workshop.deadletter.deadline.Orders;
import workshop.deadletter.parcel.Courier;
import workshop.deadletter.parcel.DemoCourier;
import workshop.deadletter.retry.Retry;
import workshop.deadletter.retry.Shipper;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

class PlainShopTest extends ShopContract {
    @Override
    void start(Sandbox lab, Orders orders, Courier courier) throws Exception {
        QUICK.declare(lab.channel());
        Canceller.consume(lab.channel(), orders);
        Connection connection = lab.closeLater(Broker.at(lab.url()).connectConsumer("shipper"));
        Shipper.consume(connection.createChannel(), publisher(lab), new Retry(courier, QUICK.retryDelays()));
    }

    @Test
    void aCrashBeforeTheCopyIsConfirmedLosesNothing(Sandbox lab) throws Exception {
        QUICK.declare(lab.channel());
        Link link = lab.link();
        Channel channel = lab.channel();
        ConfirmedPublisher publisher = lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url(link.port())), "test"));
        lab.closeLater(link::cut);
        CountDownLatch tried = new CountDownLatch(1);
        Courier down = parcel -> {
            link.swallowRequests();
            tried.countDown();
            throw new IOException("down");
        };
        Shipper.consume(channel, publisher, new Retry(down, QUICK.retryDelays()));
        lab.queues().publish("", Topology.SHIPMENTS, List.of("parcel 1 to Lima"));
        tried.await();

        Thread.sleep(200);
        assertThat(lab.journal().count(ACK)).isZero();
        channel.getConnection().abort();

        assertThat(text(take(lab.channel(), Topology.SHIPMENTS))).isEqualTo("parcel 1 to Lima");
    }

    @Test
    void aRefusedCopyIsTriedAgainForAWhileBeforeTheOriginalIsParked(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        start(lab, new Orders(redis(lab)), new DemoCourier());
        String firstDelay =
                Topology.delayQueue(Topology.SHIPMENTS, QUICK.retryDelays().get(0));
        channel.queueDelete(firstDelay);
        Fixtures.declareFull(channel, firstDelay);

        long start = System.nanoTime();
        lab.queues().publish("", Topology.SHIPMENTS, List.of("parcel 1 to Lima"));

        assertThat(parked(lab, 1)).containsExactly("parcel 1 to Lima: rejected");
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofSeconds(3));
    }

    @Test
    void aCopyThatTimesOutIsSentAgainAndParksNothing(Sandbox lab) throws Exception {
        QUICK.declare(lab.channel());
        Link link = lab.link();
        ConfirmedPublisher impatient = lab.closeLater(
                new ConfirmedPublisher(Broker.at(lab.url(link.port())), "test", 10, Duration.ofMillis(100)));
        AtomicInteger tries = new AtomicInteger();
        Courier busyOnce = parcel -> {
            if (tries.incrementAndGet() == 1) {
                link.takeDown();
                throw new IOException("busy");
            }
        };
        Shipper.consume(lab.channel(), impatient, new Retry(busyOnce, QUICK.retryDelays()));
        lab.queues().publish("", Topology.SHIPMENTS, List.of("parcel 1 to Oslo"));
        Wait.until("the parcel has been tried", () -> tries.get() == 1);

        Thread.sleep(600);
        link.restore();

        Wait.until(
                "the parcel is tried again",
                () -> tries.get() > 1 || lab.queues().ready(Topology.PARKED) > 0);
        assertThat(lab.queues().ready(Topology.PARKED)).isZero();
    }
}
