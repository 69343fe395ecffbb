package workshop.payments.solution;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.common.Subscription;

/** Takes orders until it is asked to stop. It remembers nothing, so any number of instances may run, or be killed. */
public final class PaymentService {
    private static final int WORKERS = 8;

    private PaymentService() {}

    public static void main(String[] args) {
        Program.run(PaymentService::serve);
    }

    private static void serve(Broker broker) throws Exception {
        Provider provider = new Provider(System.getenv().getOrDefault("PROVIDER_URL", "http://127.0.0.1:8010"));
        try (Connection setUp = broker.connectPublisher("payments set-up")) {
            Topology.declare(setUp.createChannel());
        }
        Connection connection = broker.connectConsumer("payments");
        try (ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "payments publisher")) {
            Cashier cashier = new Cashier(provider, publisher);
            List<Subscription> workers = new ArrayList<>();
            for (int i = 0; i < WORKERS; i++) {
                workers.add(startWorker(connection.createChannel(), cashier));
            }
            System.out.println("Taking orders from " + Topology.ORDERS);
            awaitStop(workers);
            closeAll(workers);
            workers.forEach(worker -> worker.ended().getNow(null)); // throws if one of them has failed
        } finally {
            connection.abort(2_000); // unlike close, this also works while the connection is being recovered
        }
    }

    private static Subscription startWorker(Channel channel, Cashier cashier) throws IOException {
        // A Problem is a publish that RabbitMQ did not confirm. The worker keeps the order, backs off and starts again.
        Subscription worker = new Subscription(channel, Topology.ORDERS, Problem.class::isInstance, (tag, order) -> {
            cashier.handle(order);
            channel.basicAck(order.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicQos(1); // no order waits behind a slow one
        channel.basicConsume(Topology.ORDERS, /* autoAck= */ false, worker);
        return worker;
    }

    /** Returns on Ctrl-C or SIGTERM, when the stop file appears, or when a worker has failed. */
    private static void awaitStop(List<Subscription> workers) {
        String stopFile = System.getenv("STOP_FILE");
        while (Program.stillRunningAfter(Duration.ofMillis(100))) {
            boolean asked = stopFile != null && Files.exists(Path.of(stopFile));
            if (asked || workers.stream().anyMatch(worker -> worker.ended().isDone())) {
                return;
            }
        }
    }

    /** Each finishes its order. They close side by side, or the others would take new orders while one of them waits. */
    private static void closeAll(List<Subscription> workers) throws InterruptedException {
        ExecutorService threads = Executors.newCachedThreadPool();
        for (Subscription worker : workers) {
            var unused = threads.submit(() -> {
                worker.close();
                return null;
            });
        }
        threads.shutdown();
        threads.awaitTermination(7, SECONDS); // an order that is still unacked then stays in RabbitMQ
    }
}
