package workshop.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Narration.say;

import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.boot.orders.Orders;
import workshop.boot.payments.Parked;
import workshop.boot.payments.Payments;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.server.Ports;

/** What {@code ./workshop run 09} shows. */
@LabTest
class StoryTest {
    @Test
    void everyOrderIsPaidOnceWhateverFails(Sandbox lab) throws Exception {
        Tables tables = new Tables(lab);
        Http shop = new Http(Ports.free());
        Link toBroker = lab.link();
        toBroker.takeDown();

        say("Orders and Payments start. Orders cannot reach the broker, and takes an order all the same.");
        Child orders = launch(lab, "orders", Orders.class, shop.port(), lab.url(toBroker.port()));
        Child payments = launch(lab, "payments", Payments.class, 0, lab.url());
        orders.awaitLine(" up --postgres");
        payments.awaitLine("Started Payments");
        lab.launch(
                        "customer",
                        Map.of("ORDERS_URL", "http://127.0.0.1:" + shop.port()),
                        PlaceOrder.class,
                        "customer-1",
                        "order-1")
                .awaitSuccess();
        assertThat(tables.count("orders.outbox")).isOne();

        say("The broker is back. The event leaves the outbox, and the order is paid.");
        toBroker.restore();
        tables.awaitPaid("order-1");

        say("The provider fails twice for order 2, and four times for order 3. Follow each by its trace id.");
        shop.order("order-2", "flaky");
        shop.order("order-3", "unlucky");
        payments.awaitLine("to lesson09.payments.parked");
        tables.awaitPaid("order-1", "order-2");

        say("Order 3 is parked, with its reason. Now PostgreSQL is killed.");
        assertThat(lab.launch("parked", Parked.class).awaitSuccess().output())
                .contains("failed 4 times: the payment provider did not answer", "order-3", "1 parked message(s).");
        lab.postgres().kill();

        say("We replay order 3. Payments waits for its database, and parks nothing.");
        lab.launch("parked", Parked.class, "replay")
                .awaitLine("Replayed 1 message(s).")
                .awaitSuccess();
        payments.awaitLine("Waiting for the database");
        lab.postgres().start();
        tables.awaitPaid("order-1", "order-2", "order-3");

        assertThat(lab.queues().ready("lesson09.payments.parked")).isZero();
        say("Three orders, three payments, and nothing is parked.");
        orders.kill();
        payments.kill();
    }

    private static Child launch(Sandbox lab, String label, Class<?> main, int port, String broker) {
        return lab.launch(
                label,
                Map.of("RABBITMQ_URL", broker, "SPRING_DATASOURCE_URL", lab.postgresUrl()),
                main,
                "--server.port=" + port,
                "--payments.retry-delays=100ms,200ms,400ms",
                "--logging.level.com.zaxxer=error");
    }
}
