package workshop.cli;

import static java.util.stream.Collectors.joining;

import com.rabbitmq.client.AMQP;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import workshop.cli.course.Course;
import workshop.common.Broker;
import workshop.common.Problem;
import workshop.lab.Fault;
import workshop.lab.server.Backend;
import workshop.lab.server.DataLock;
import workshop.lab.server.LabException;
import workshop.lab.server.Node;
import workshop.lab.server.Plan;
import workshop.lab.server.Ports;
import workshop.lab.server.Server;
import workshop.lab.server.Shutdown;
import workshop.view.LivePage;
import workshop.view.Stage;

@Command(name = "up", description = "Run RabbitMQ and Redis on the standard ports, with the live page. Data is kept.")
final class Up implements Callable<Integer> {
    @Option(names = "--cluster", description = "Three nodes instead of one, with data of their own.")
    boolean cluster;

    @Option(names = "--postgres", description = "PostgreSQL too, for lesson 09.")
    boolean withPostgres;

    @Override
    public Integer call() throws InterruptedException, IOException {
        Path data = Course.find().state().resolve("data");
        DataLock.take(data);
        Ports.reserve(AMQP.PROTOCOL.PORT); // against another copy of the workshop, which has the same volumes
        Plan plan = new Plan(cluster ? 3 : 1, data);
        List<Integer> ports = IntStream.range(0, plan.nodes())
                .mapToObj(index -> Ports.require(AMQP.PROTOCOL.PORT + index))
                .toList();
        Backend backend = Backend.choose();
        backend.endLeftovers(plan);
        Server redis = backend.redis(plan);
        List<Node> nodes = backend.rabbit(plan);
        Optional<Server> postgres = withPostgres ? Optional.of(backend.postgres(plan)) : Optional.empty();
        List<Server> all = new ArrayList<>(nodes);
        all.add(redis);
        postgres.ifPresent(all::add);
        Shutdown.add(() -> stopCleanly(all));
        Terminal.progress(
                "Starting RabbitMQ" + (withPostgres ? ", PostgreSQL" : "") + " and Redis as " + backend.name());
        Server.startAll(all);
        migrate(nodes.get(0));
        Stage stage = new Stage(nodes, ports, LivePage.USUAL_PORT);

        String hosts = ports.stream().map(port -> "localhost:" + port).collect(joining(","));
        System.out.println("RABBITMQ_URL=amqp://" + hosts + (cluster ? "" : "  (the default)"));
        System.out.println("REDIS_URL=redis://localhost:" + redis.port() + "  (the default)");
        postgres.ifPresent(server -> System.out.println(
                "PostgreSQL: jdbc:postgresql://localhost:" + server.port() + "/workshop  (log in as workshop)"));
        System.out.println("Management UI: "
                + nodes.stream().map(Node::managementUrl).collect(joining("  ")) + "  (log in as guest)");
        System.out.println("See your messages move: " + stage.pageUrl());
        System.out.println("Keys: " + (cluster ? "1 2 3 kill or restart that node" : "k kill RabbitMQ, r restart it")
                + ", d kill or restart Redis" + (withPostgres ? ", p PostgreSQL" : "") + ", q quit.");

        BlockingQueue<Character> keys = new LinkedBlockingQueue<>();
        Terminal.onKey(keys::add);
        for (char key = keys.take(); key != 'q'; key = keys.take()) {
            if (key == 'd') {
                toggle(redis);
            } else if (key == 'p') {
                postgres.ifPresent(Up::toggle);
            } else if (key >= '1' && key < '1' + nodes.size()) {
                toggle(nodes.get(key - '1'));
            } else if (key == 'k' && !cluster) {
                kill(nodes.get(0));
            } else if (key == 'r' && !cluster) {
                Fault restart = Fault.restart(nodes.get(0));
                restart.cause();
                repair(restart, nodes.get(0));
            }
        }
        stopCleanly(all); // before the JVM ends: without Ryuk, Testcontainers then kills its containers at once
        return 0;
    }

    /** If it fails, the servers stay up: the other lessons work, and the learner can look at the queues. */
    private static void migrate(Node node) throws InterruptedException {
        try {
            Migrate.run(
                    Broker.at("amqp://" + Ports.HOST + ":" + node.port()),
                    queue -> node.management().getQueueBindings("/", queue));
        } catch (Problem e) {
            System.err.println(e.getMessage());
        }
    }

    private static void toggle(Server server) {
        if (server.isRunning()) {
            kill(server);
        } else {
            repair(Fault.kill(server), server);
        }
    }

    private static void kill(Server server) {
        Fault.kill(server).cause();
        System.out.println(Terminal.red(server + " was killed."));
    }

    /** Waits in the background: a node may need the next key, for another node, before it can finish booting. */
    private static void repair(Fault fault, Server server) {
        Terminal.progress("Starting " + server);
        fault.beginRepair();
        new Thread(() -> {
                    try {
                        fault.awaitRepaired();
                        System.out.println(Terminal.green(server + " is up."));
                    } catch (LabException e) {
                        System.err.println(e.getMessage());
                    }
                })
                .start();
    }

    private static void stopCleanly(List<Server> servers) {
        if (servers.stream().noneMatch(Server::isRunning)) {
            return;
        }
        Terminal.progress("Stopping");
        servers.stream()
                .map(server -> CompletableFuture.runAsync(server::stop, job -> new Thread(job).start()))
                .toList()
                .forEach(CompletableFuture::join);
    }
}
