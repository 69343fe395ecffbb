package workshop.durability.spill;

import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.Outage;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.durability.Arguments;
import workshop.durability.Order;
import workshop.durability.Warehouse;
import workshop.durability.spill.Backlog.Row;

/** Works off what {@link Spill} put aside, then ends. Run one at a time. Argument: orders a second (10). */
public final class Drain {
    private static final Logger log = LoggerFactory.getLogger(Drain.class);

    private Drain() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            Arguments.atMost(1, args);
            Warehouse warehouse = new Warehouse(Arguments.number(args, 0, "orders per second", 10));
            BooleanSupplier ctrlC = () -> !Program.stillRunningAfter(Duration.ZERO);
            try (Backlog backlog = Outage.waitOut(() -> new Backlog(Backlog.FILE), Backlog::isLocked, ctrlC)) {
                int unreadable = drain(backlog, warehouse::pack, ctrlC);
                if (unreadable > 0) {
                    throw new Problem(
                            "Rows that are no orders, and stay in " + Backlog.FILE + ": " + unreadable + ".",
                            "read them from the table backlog with a SQLite tool, then correct or delete them");
                } else if (!ctrlC.getAsBoolean()) {
                    System.out.println(Backlog.FILE + " is empty.");
                }
            }
        });
    }

    /**
     * Works on each order and only then deletes its row, just as a consumer acks. Waits while the file is locked.
     * Returns how many rows it could not read as orders. Those stay in the file.
     */
    public static int drain(Backlog backlog, Consumer<Order> work, BooleanSupplier stop) throws Exception {
        int unreadable = 0;
        long position = 0;
        while (!stop.getAsBoolean()) {
            long previous = position;
            Optional<Row> next = Outage.waitOut(() -> backlog.after(previous), Backlog::isLocked, stop);
            if (next.isEmpty()) {
                break;
            }
            Row row = next.get();
            position = row.position();
            Order order;
            try {
                order = Order.received(row.properties().getMessageId(), row.body());
            } catch (IllegalArgumentException e) {
                log.warn(
                        "Keeping row {}, with content type {} and encoding {}: {}",
                        position,
                        row.properties().getContentType(),
                        row.properties().getContentEncoding(),
                        e.getMessage());
                unreadable++;
                continue;
            }
            work.accept(order);
            // Only the delete is tried again, so a lock never repeats the work.
            Outage.waitOut(() -> backlog.delete(row), Backlog::isLocked, stop);
        }
        return unreadable;
    }
}
