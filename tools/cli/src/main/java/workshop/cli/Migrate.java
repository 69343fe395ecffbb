package workshop.cli;

import com.rabbitmq.http.client.domain.BindingInfo;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import picocli.CommandLine.Command;
import workshop.cli.migration.Migration;
import workshop.common.Broker;
import workshop.common.Diagnosis;
import workshop.common.Problem;
import workshop.lab.server.Os;

@Command(
        name = "migrate",
        description = "Update the queues that an earlier version left at RABBITMQ_URL, and keep their messages.")
final class Migrate implements Callable<Integer> {
    @Override
    public Integer call() throws InterruptedException {
        Broker broker = Broker.fromEnvironment();
        String vhost = broker.factory().getVirtualHost();
        if (!run(broker, queue -> ManagementApi.ask(broker, api -> api.getQueueBindings(vhost, queue)))) {
            System.out.println("Nothing to migrate.");
        }
        return 0;
    }

    /** Says whether there was anything to do. Every failure is a {@link Problem}. */
    static boolean run(Broker broker, Function<String, List<BindingInfo>> bindingsOf) throws InterruptedException {
        try {
            return Migration.run(broker, bindingsOf);
        } catch (Problem explained) {
            throw explained;
        } catch (IOException | TimeoutException | RuntimeException e) {
            String cause = Diagnosis.of(e, broker)
                    .flatMap(problem ->
                            String.valueOf(problem.getMessage()).lines().findFirst())
                    .orElse(e.toString());
            throw new Problem(
                    "The migration stopped, and no message is lost. " + cause,
                    Os.LAUNCHER + " migrate goes on from where it stopped",
                    e);
        }
    }
}
