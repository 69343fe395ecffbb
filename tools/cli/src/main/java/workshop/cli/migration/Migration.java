package workshop.cli.migration;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.http.client.domain.BindingInfo;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import workshop.common.Broker;
import workshop.common.Problem;
import workshop.lab.Wait;
import workshop.lab.server.Os;

/**
 * A queue's arguments cannot change, so a queue with old ones is replaced: its messages and bindings move to a holding
 * queue, it is declared anew, and they move back. The queues themselves show how far a run got, and the next one goes
 * on from there.
 */
public final class Migration {
    private static final Duration TIME_TO_NOTICE = Duration.ofSeconds(30);

    private final Connection connection;
    private final String user;
    private final Function<String, List<BindingInfo>> bindingsOf;

    private Migration(Connection connection, String user, Function<String, List<BindingInfo>> bindingsOf) {
        this.connection = connection;
        this.user = user;
        this.bindingsOf = bindingsOf;
    }

    /**
     * Migrates the broker's virtual host, prints what it does, and says whether there was anything to do.
     *
     * @param bindingsOf lists a queue's bindings, which AMQP cannot; asked only about a queue that is being replaced
     */
    public static boolean run(Broker broker, Function<String, List<BindingInfo>> bindingsOf)
            throws IOException, InterruptedException, TimeoutException {
        Connection connection = broker.connectPublisher("workshop migration");
        try {
            Migration migration = new Migration(connection, broker.factory().getUsername(), bindingsOf);
            boolean failed = migration.replace(Queue.FAILED, List.of(Queue.FAILED));
            boolean orders = migration.replace(Queue.ORDERS, List.of(Queue.PARKED_ORDERS, Queue.ORDERS));
            return failed || orders;
        } finally {
            connection.abort(5_000);
        }
    }

    private boolean replace(Queue queue, List<Queue> replacements)
            throws IOException, InterruptedException, TimeoutException {
        Topology topology = new Topology(connection);
        Queue holding = queue.holding();
        boolean interrupted = topology.exists(holding);
        boolean outdated = topology.existsWithOtherArguments(queue);
        if (!outdated && !interrupted) {
            return false;
        }
        if (!topology.tryLock(holding.name() + ".lock")) {
            throw new Problem("Another migration is running on this broker.", "wait for it to end");
        }
        Channel channel = connection.createChannel();
        Mover mover = new Mover(channel, user, bindingsOf);
        System.out.println(
                "Migrating " + queue.name() + ", which an earlier version declared with other arguments ...");
        if (outdated) {
            if (interrupted) { // the queue lists the earlier run's own consumer until it notices that it is gone
                Wait.upTo(TIME_TO_NOTICE, () -> channel.consumerCount(queue.name()) == 0);
            }
            if (channel.consumerCount(queue.name()) > 0) {
                throw new Problem(
                        queue.name() + " cannot be replaced while a program is consuming from it.",
                        "stop that program, then " + Os.LAUNCHER + " migrate");
            }
            topology.declareAndWaitUntilSaved(channel, List.of(holding));
            mover.moveAndDelete(queue.name(), holding.name());
        }
        topology.declareAndWaitUntilSaved(channel, replacements);
        int moved = mover.moveAndDelete(holding.name(), queue.name());
        System.out.println("Migrated " + queue.name() + " with " + moved + (moved == 1 ? " message." : " messages.")
                + (interrupted ? " An earlier run was cut short, so some may be there twice." : ""));
        return true;
    }
}
