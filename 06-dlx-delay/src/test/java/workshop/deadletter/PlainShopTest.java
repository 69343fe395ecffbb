package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.deadletter.Fixtures.publisher;
import static workshop.deadletter.Fixtures.take;
import static workshop.deadletter.Fixtures.text;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.deadletter.deadline.Canceller;
import workshop.deadletter.deadline.Orders;
import workshop.deadletter.parcel.Courier;
import workshop.deadletter.retry.Retry;
import workshop.deadletter.retry.Shipper;
import workshop.lab.Link;
import workshop.lab.Sandbox;

class PlainShopTest extends ShopContract {
    @Override
    void start(Sandbox lab, Orders orders, Courier courier) throws Exception {
        QUICK.declare(lab.channel());
        Canceller.consume(lab.channel(), orders);
        Shipper.consume(lab.channel(), publisher(lab), new Retry(courier, QUICK.retryDelays()));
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
        lab.publish("", Topology.SHIPMENTS, List.of("parcel 1 to Lima"));
        tried.await();

        Thread.sleep(200);
        assertThat(lab.traffic().acked()).isZero();
        channel.getConnection().abort();

        assertThat(text(take(lab.channel(), Topology.SHIPMENTS))).isEqualTo("parcel 1 to Lima");
    }
}
