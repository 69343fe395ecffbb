package workshop.durability.spill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.ACK;

import com.rabbitmq.client.Channel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import workshop.common.Subscription;
import workshop.durability.Fixtures;
import workshop.durability.Order;
import workshop.durability.Pace;
import workshop.durability.Shop;
import workshop.durability.consuming.Worker;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** A burst goes in, a steady rate comes out, and what waits meanwhile is safe. */
@LabTest
class PeakShavingTest {
    @Test
    void aBurstWaitsInTheQueueAndNeverComesOutFasterThanThePace(Sandbox lab) throws Exception {
        Fixtures.backlog(lab, 0);
        Pace pace = new Pace(100);
        List<Long> times = new CopyOnWriteArrayList<>();
        Worker.consume(lab.channel(), Shop.ORDERS, 1, order -> {
            times.add(System.nanoTime());
            pace.awaitTurn();
            times.add(System.nanoTime());
        });
        Thread.sleep(100); // idling must not earn it a burst of its own

        Fixtures.send(lab, Shop.ORDERS, 20);

        Wait.until("the burst is worked off", () -> lab.journal().count(ACK) == 20);
        for (int i = 0; i + 3 < times.size(); i += 2) { // from before one turn until after the next
            assertThat(Duration.ofNanos(times.get(i + 3) - times.get(i))).isGreaterThanOrEqualTo(Duration.ofMillis(10));
        }
    }

    @Test
    void ackingBeforeTheCommitLosesAnOrderWhenTheDatabaseFails(Sandbox lab) throws Exception {
        Ledger ledger = Fixtures.backlog(lab, 10);
        Backlog backlog = failingAtOrder4(lab);
        Channel channel = lab.channel();
        Subscription acksFirst = new Subscription(channel, Shop.ORDERS, (tag, delivery) -> {
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
            backlog.add(delivery.getProperties(), delivery.getBody());
        });
        channel.basicConsume(Shop.ORDERS, /* autoAck= */ false, acksFirst);

        countWhatIsLeft(lab, acksFirst, backlog, ledger);

        assertThat(ledger.lostAfterConfirm()).containsExactly("order 4");
    }

    @Test
    void committingBeforeTheAckLosesNothingInTheSameFailure(Sandbox lab) throws Exception {
        Ledger ledger = Fixtures.backlog(lab, 10);
        Backlog backlog = failingAtOrder4(lab);

        countWhatIsLeft(lab, Spill.spill(lab.channel(), backlog), backlog, ledger);

        assertThat(ledger.isExact()).as(ledger.report()).isTrue();
    }

    @Test
    void anOrderStaysInTheFileUntilItsWorkIsDone(Sandbox lab) throws Exception {
        List<Order> orders = List.of(new Order("it's", "'); DROP TABLE backlog; --"), Order.of("绿茶"));
        Path file = Files.createDirectory(lab.folder().resolve("50% off #1")).resolve(Backlog.FILE);
        try (Backlog backlog = new Backlog(file)) {
            orders.forEach(order -> backlog.add(order.properties(), order.body()));
            assertThatThrownBy(() -> Drain.drain(backlog, order -> Integer.parseInt(order.text()), () -> false))
                    .isInstanceOf(NumberFormatException.class);
        }

        assertThat(file).exists();
        assertThat(drain(lab.closeLater(new Backlog(file)))).isEqualTo(orders);
    }

    private static Backlog failingAtOrder4(Sandbox lab) throws Exception {
        Path file = lab.folder().resolve(Backlog.FILE);
        Backlog backlog = lab.closeLater(new Backlog(file));
        try (java.sql.Connection database = DriverManager.getConnection("jdbc:sqlite:" + file);
                Statement statement = database.createStatement()) {
            statement.execute("CREATE TRIGGER fault BEFORE INSERT ON backlog WHEN NEW.id = 'order 4' "
                    + "BEGIN SELECT RAISE(ABORT, 'disk full'); END");
        }
        return backlog;
    }

    private static void countWhatIsLeft(Sandbox lab, Subscription spill, Backlog backlog, Ledger ledger)
            throws Exception {
        Wait.until("the spill stops", spill.ended()::isDone);
        assertThatThrownBy(spill.ended()::join).hasMessageContaining("disk full");
        drain(backlog).forEach(order -> ledger.applied(order.text()));
        assertThat(ledger.distinctCount()).isEqualTo(3);
        Wait.until(
                "its orders are back",
                () -> lab.queues().consumers(Shop.ORDERS) == 0 && lab.queues().ready(Shop.ORDERS) > 0);
        ledger.applied(lab.queues().drainTexts(Shop.ORDERS));
    }

    private static List<Order> drain(Backlog backlog) throws Exception {
        List<Order> orders = new ArrayList<>();
        Drain.drain(backlog, orders::add, () -> false);
        return orders;
    }
}
