package workshop.durability;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONSUME;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.GetResponse;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import workshop.durability.consuming.Worker;
import workshop.durability.spring.SpringWorker;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.RawProperties;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** What both workers promise, each run as its own program. */
@LabTest
class WorkersTest {
    @ParameterizedTest
    @ValueSource(classes = {Worker.class, SpringWorker.class})
    void aMessageThatIsNoOrderIsParkedWholeAndTheOthersArePacked(Class<?> main, Sandbox lab) throws Exception {
        Fixtures.backlog(lab, 0);
        byte[] gbk = "绿茶".getBytes(Charset.forName("GBK"));
        Fixtures.send(lab, Fixtures.withId("gbk"), gbk);
        Fixtures.send(lab, new RawProperties((byte) 0xff, (byte) 0xfe), "bad id".getBytes(UTF_8));
        // A good order, though it has no id, and a header that tells Spring to unpack it as a batch.
        var properties = new AMQP.BasicProperties.Builder().headers(Map.of("springBatchFormat", "lengthHeader4"));
        Fixtures.send(lab, properties.build(), "绿茶".getBytes(UTF_8));

        Child worker = lab.launch("worker", main, "100");

        worker.awaitLine("Packed");
        Wait.until("two are parked", () -> lab.queues().ready(Shop.PARKED) == 2);
        assertThat(Fixtures.packedBy(worker)).containsExactly("绿茶");
        assertThat(worker.count("Parking message")).isEqualTo(2);
        assertThat(lab.queues().drain(Shop.PARKED))
                .map(GetResponse::getBody)
                .containsExactlyInAnyOrder(gbk, "bad id".getBytes(UTF_8));
    }

    @ParameterizedTest
    @ValueSource(classes = {Worker.class, SpringWorker.class})
    void aCutRepeatsNoPrefetchedOrderButTheOneInHand(Class<?> main, Sandbox lab) throws Exception {
        Ledger ledger = Fixtures.backlog(lab, 8);
        Link link = lab.link();
        link.before(ACK, link::cut);

        Child worker = lab.launch("worker", Map.of("RABBITMQ_URL", lab.url(link.port())), main, "4", "100");

        Wait.until("it has subscribed again", () -> lab.journal().count(CONSUME) == 2);
        lab.queues().publish("", Shop.ORDERS, List.of("the last order"));
        ledger.confirmed("the last order");
        worker.awaitLine("Packed: the last order");
        ledger.applied(Fixtures.packedBy(worker));
        assertThat(ledger.lost()).isEmpty();
        // It repeats the orders that it began before it noticed the cut. The last was prefetched too, but not begun.
        assertThat(ledger.duplicated()).as(ledger.report()).contains("order 1").doesNotContain("order 8");
    }

    @Test
    void theSpringWorkerOutlastsABrokerThatHangsUpWhileItBoots(Sandbox lab) throws Exception {
        Link link = lab.link();
        Child worker = lab.launch("worker", Map.of("RABBITMQ_URL", lab.url(link.port())), SpringWorker.class);
        worker.awaitLine("Waiting for orders");

        link.takeDown();
        worker.awaitLines("Consumer raised exception", 2); // the loss, and an attempt to connect
        link.restore();

        Fixtures.send(lab, Shop.ORDERS, 1);
        worker.awaitLine("Packed: order 1");
    }
}
