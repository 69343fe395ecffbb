package workshop.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.deadletter.deadline.Orders;
import workshop.deadletter.parcel.Courier;
import workshop.deadletter.parcel.Warehouse;
import workshop.deadletter.spring.SpringShop;
import workshop.lab.Child;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

class SpringShopTest extends ShopContract {
    @Override
    void start(Sandbox lab, Orders orders, Courier courier) {
        lab.closeLater(SpringShop.start(Broker.at(lab.url()), QUICK, orders, courier));
    }

    @Test
    void springDeclaresTheSameQueuesAndServesThePlainProducer(Sandbox lab) throws Exception {
        SpringShop.start(Broker.at(lab.url()), Topology.SHOP, new Orders(Fixtures.redis(lab)), parcel -> {})
                .close();
        try (Sandbox plain = Sandbox.open(1)) {
            Topology.SHOP.declare(plain.channel());
            assertThat(queues(lab)).hasSize(7).isEqualTo(queues(plain));
        }

        Child spring = lab.launch("spring", SpringShop.class, "fixed").awaitLine("Waiting for deadlines");
        lab.launch("warehouse", Warehouse.class, "parcel 1 to Lima").awaitSuccess();

        spring.awaitLine("Shipped: parcel 1 to Lima").ctrlC();
        assertThat(spring.lines()).hasSize(2);
    }

    @Test
    void aBrokerThatGoesAwayDuringAnAttemptParksNothing(Sandbox lab) throws Exception {
        Link link = lab.link();
        AtomicInteger tries = new AtomicInteger();
        Courier busyOnce = parcel -> {
            if (tries.incrementAndGet() == 1) {
                link.takeDown();
                throw new IOException("busy");
            }
        };
        lab.closeLater(
                SpringShop.start(Broker.at(lab.url(link.port())), QUICK, new Orders(Fixtures.redis(lab)), busyOnce));
        lab.queues().publish("", Topology.SHIPMENTS, List.of("parcel 1 to Oslo"));
        Wait.until("the parcel has been tried", () -> tries.get() == 1);

        Thread.sleep(300);
        link.restore();

        Wait.until(
                "the parcel is tried again",
                () -> tries.get() > 1 || lab.queues().ready(Topology.PARKED) > 0);
        assertThat(lab.queues().ready(Topology.PARKED)).isZero();
    }

    @Test
    void aMessageInSpringsBatchFormatIsOneMessageLikeAnyOther(Sandbox lab) throws Exception {
        start(lab, new Orders(Fixtures.redis(lab)), parcel -> {});
        Map<String, Object> headers = Map.of("springBatchFormat", "lengthHeader4");

        Fixtures.send(lab.channel(), Topology.SHIPMENTS, Fixtures.properties().headers(headers), "broken");

        assertThat(Fixtures.parked(lab, 1)).singleElement().asString().endsWith("is not 'parcel NUMBER to CITY'");
    }

    @Test
    void anErrorInAListenerIsLoggedAndLosesNothing(Sandbox lab) throws Exception {
        start(lab, new Orders(Fixtures.redis(lab)), parcel -> {
            throw new NoClassDefFoundError("the courier's library");
        });
        PrintStream original = System.err;
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        System.setErr(new PrintStream(log, true, UTF_8));
        try {
            lab.queues().publish("", Topology.SHIPMENTS, List.of("parcel 1 to Oslo"));

            Wait.until("it has stopped", () -> lab.queues().consumers(Topology.SHIPMENTS) == 0);
            Wait.until("the parcel is back", () -> lab.queues().ready(Topology.SHIPMENTS) == 1);
            assertThat(log.toString(UTF_8)).contains("NoClassDefFoundError: the courier's library");
        } finally {
            System.setErr(original);
        }
    }

    @Test
    void aQueueWithOtherSettingsIsExplainedInTwoLines(Sandbox lab) throws Exception {
        Topology.declareQueue(lab.channel(), Topology.SHIPMENTS, Map.of());

        Child spring = lab.launch("spring", SpringShop.class);

        assertThat(spring.awaitExit()).isEqualTo(1);
        assertThat(spring.lines()).hasSize(2).first().asString().contains("already exists with other settings");
    }

    private static Map<String, String> queues(Sandbox lab) {
        Map<String, String> arguments = new HashMap<>();
        lab.management()
                .getQueues(lab.vhost())
                .forEach(queue -> arguments.put(queue.getName(), new TreeMap<>(queue.getArguments()).toString()));
        return arguments;
    }
}
