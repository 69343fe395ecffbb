package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.GetResponse;
import java.util.List;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.idempotency.outbox.Relay;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class OutboxTest {
    private static final String UNSENT = "SELECT body FROM outbox";

    @Test
    void aRelayKilledAtEachStepLosesNoEvent(Sandbox lab) throws Exception {
        Database database = Bank.database(lab);
        Link link = lab.link();
        String url = lab.url(link.port());

        // Killed while its publish is on the way.
        Shop.place(database, "order-1");
        Child relay = Bank.launch(lab, "relay", url, Relay.class).awaitLine("Marked as sent 1");
        link.swallowRequests();
        Shop.place(database, "order-2");
        relay.awaitLines("Publishing", 2).kill();
        assertThat(lab.ready(Topology.ORDERS)).isEqualTo(1);
        assertThat(Bank.column(database, UNSENT)).containsExactly("order-2 CREATED");

        // Killed when the broker has the event, before the confirm.
        relay = Bank.launch(lab, "relay", url, Relay.class).awaitLine("Marked as sent 1");
        link.swallowReplies();
        Shop.place(database, "order-3");
        Wait.until("the broker has it", () -> lab.ready(Topology.ORDERS) == 3);
        relay.kill();
        assertThat(Bank.column(database, UNSENT)).containsExactly("order-3 CREATED");

        // Killed after the confirm, before the mark.
        try (AutoCloseable lock = Bank.lockDatabase(lab)) {
            Bank.launch(lab, "relay", url, Relay.class).awaitLine("Confirmed 1").kill();
        }
        assertThat(Bank.column(database, UNSENT)).containsExactly("order-3 CREATED");

        // Killed after the mark.
        Bank.launch(lab, "relay", url, Relay.class)
                .awaitLine("Marked as sent 1")
                .kill();
        assertThat(Bank.column(database, UNSENT)).isEmpty();

        List<GetResponse> events = lab.drain(Topology.ORDERS);
        assertThat(events)
                .extracting(event ->
                        OrderEvent.from(new String(event.getBody(), UTF_8)).order())
                .containsExactly("order-1", "order-2", "order-3", "order-3", "order-3");
        assertThat(events.stream().map(event -> event.getProps().getMessageId()).distinct())
                .hasSize(3);
    }

    @Test
    void anEventThatIsNotConfirmedStaysInTheOutbox(Sandbox lab) throws Exception {
        assertThat(lab.launch("shop", Shop.class, "order-1", "order-1")
                        .awaitSuccess()
                        .lines())
                .endsWith("Placed: order-1", "Placed before: order-1");
        Database database = Bank.database(lab);
        ConfirmedPublisher publisher = lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url()), "relay"));

        assertThat(Relay.relay(database, publisher, progress -> {})).isZero(); // there is no queue yet
        Topology.declareQueue(lab.channel(), Topology.ORDERS);
        assertThat(Relay.relay(database, publisher, progress -> {})).isEqualTo(1);

        assertThat(lab.drainTexts(Topology.ORDERS)).containsExactly("order-1 CREATED");
    }

    @Test
    void anOrderWhoseEventCannotBeWrittenIsNotPlaced(Sandbox lab) throws Exception {
        Database database = Bank.database(lab);
        database.transaction(sql -> Database.update(sql, "DROP TABLE outbox"));

        assertThatThrownBy(() -> Shop.place(database, "order-1")).hasMessageContaining("outbox");

        assertThat(Bank.column(database, "SELECT id FROM orders")).isEmpty();
    }
}
