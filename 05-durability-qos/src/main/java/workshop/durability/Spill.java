package workshop.durability;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import workshop.common.Program;
import workshop.common.Subscription;

/** Moves orders from the queue into lesson05.db as fast as it can, until Ctrl-C. {@link Drain} works them off. */
public final class Spill {
    private Spill() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            Shop.declare(broker, Shop.ORDERS);
            try (Backlog backlog = new Backlog(Backlog.FILE);
                    Connection connection = broker.connectConsumer("lesson05 spill")) {
                Subscription subscription = spill(connection.createChannel(), backlog);
                System.out.println("Moving orders into " + Backlog.FILE + " as process "
                        + ProcessHandle.current().pid() + ". Ctrl-C stops.");
                Program.awaitCtrlC(subscription);
            }
        });
    }

    /** The commit is the work, so it comes before the ack: at every moment the broker or the file has the order. */
    static Subscription spill(Channel channel, Backlog backlog) throws IOException {
        return Worker.consume(channel, Shop.ORDERS, /* prefetch= */ 100, backlog::add);
    }
}
