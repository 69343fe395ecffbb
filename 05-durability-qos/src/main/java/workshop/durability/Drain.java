package workshop.durability;

import java.time.Duration;
import java.util.function.Consumer;
import workshop.common.Program;

/** Works off what {@link Spill} put aside, then ends. Run one at a time. Argument: orders a second (10). */
public final class Drain {
    private Drain() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            Arguments.atMost(1, args);
            Consumer<Order> work = Worker.pack(Arguments.number(args, 0, "orders per second", 10));
            try (Backlog backlog = new Backlog(Backlog.FILE)) {
                while (Program.stillRunningAfter(Duration.ZERO)) {
                    if (!backlog.drainOne(work)) {
                        System.out.println(Backlog.FILE + " is empty.");
                        return;
                    }
                }
            }
        });
    }
}
