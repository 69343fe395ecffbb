package workshop.workqueues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.Charset;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ForkJoinPool;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.workqueues.solution.Labeller;
import workshop.workqueues.solution.Packer;
import workshop.workqueues.solution.PackingLine;
import workshop.workqueues.solution.SafeWorker;

@LabTest
class FailedTasksTest {
    interface AnyWorker {
        void consume(Channel channel, Consumer<Task> work) throws IOException;
    }

    static List<Named<AnyWorker>> workers() {
        return List.of(
                Named.of("Worker", (channel, work) -> Worker.consume(channel, Duration.ZERO, work)),
                Named.of("Labeller", (channel, work) -> Labeller.consume(channel, 10, work)),
                Named.of("Packer", Packer::consume),
                Named.of("SafeWorker", SafeWorker::consume),
                Named.of(
                        "PackingLine",
                        (channel, work) -> PackingLine.consume(channel, ForkJoinPool.commonPool(), work)));
    }

    @ParameterizedTest
    @MethodSource("workers")
    void badTasksAreKeptWholeAndCostTheOthersNothing(AnyWorker worker, Sandbox lab) throws Exception {
        Depot depot = new Depot(lab);
        byte[] notUtf8 = "张三 100".getBytes(Charset.forName("GBK"));
        Channel producer = lab.channel();
        producer.confirmSelect();
        producer.basicPublish("", Tasks.QUEUE, null, notUtf8);
        producer.waitForConfirmsOrDie(30_000);
        lab.queues().publish("", Tasks.QUEUE, List.of("throws", "too deep"));
        depot.send(10);

        worker.consume(lab.channel(), task -> {
            switch (task.text()) {
                case "throws" -> throw new IllegalStateException("a bug");
                case "too deep" -> throw new StackOverflowError();
                default -> depot.ledger.applied(task.text() + (task.redelivered() ? " again" : ""));
            }
        });

        Wait.until(
                "all are dealt with",
                () -> depot.ledger.distinctCount() >= 10 && lab.queues().ready(Tasks.FAILED) == 3);
        assertThat(depot.ledger.report()).isEqualTo("Sent 10 tasks. Done: 10. None lost, none done twice.");
        assertThat(lab.queues().drain(Tasks.FAILED))
                .map(GetResponse::getBody)
                .containsExactlyInAnyOrder(notUtf8, "throws".getBytes(UTF_8), "too deep".getBytes(UTF_8));
    }

    @Test
    void aFailedTaskOutlastsManyLooksWhateverTheDefaultQueueType(Sandbox lab) throws Exception {
        makeQuorumTheDefault(lab);
        Channel channel = lab.channel();
        channel.queueDeclare("no type given", true, false, false, Map.of());
        Tasks.declare(channel);
        Stock.declare(channel);
        failOneTransientTask(lab);

        for (int look = 0; look < 25; look++) {
            Wait.until("the task is back", () -> lab.queues().ready(Tasks.FAILED) == 1);
            GetResponse task = channel.basicGet(Tasks.FAILED, /* autoAck= */ false);
            channel.basicReject(task.getEnvelope().getDeliveryTag(), /* requeue= */ true);
            channel.messageCount(Tasks.FAILED); // a round trip, so the reject has arrived
        }

        Wait.until("the task is back", () -> lab.queues().ready(Tasks.FAILED) == 1);
        assertThat(lab.management().getQueues(lab.vhost()).stream()
                        .collect(Collectors.toMap(QueueInfo::getName, QueueInfo::getType)))
                .containsEntry("no type given", "quorum")
                .containsEntry(Stock.REQUESTS, "classic");
    }

    /** Two claims in one test, because a restart is slow. */
    @Test
    void aKilledBrokerKeepsAFailedTaskAndOneJustSentToANewQueue(Sandbox lab) throws Exception {
        Tasks.declare(lab.channel());
        failOneTransientTask(lab);
        try (Sandbox fresh = Sandbox.open(1)) {
            fresh.launch("producer", Producer.class, "order 1").awaitLine("Sent: order 1");

            lab.node().kill();
            lab.node().start();

            Wait.until(
                    "both queues are back",
                    () -> fresh.queues().ready(Tasks.QUEUE) == 1 && lab.queues().ready(Tasks.FAILED) == 1);
            assertThat(fresh.queues().drainTexts(Tasks.QUEUE)).containsExactly("order 1");
            assertThat(lab.queues().drainTexts(Tasks.FAILED)).containsExactly("no address");
        }
    }

    private static void failOneTransientTask(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Worker.consume(channel, Duration.ZERO, task -> Worker.pack(task, 0));
        channel.basicPublish("", Tasks.QUEUE, /* not persistent */ null, "no address".getBytes(UTF_8));
        Wait.until("the task has failed", () -> lab.queues().ready(Tasks.FAILED) == 1);
    }

    private static void makeQuorumTheDefault(Sandbox lab) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(
                        URI.create(lab.node().managementUrl() + "/api/vhosts/" + lab.vhost()))
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8)))
                .header("Content-Type", "application/json")
                .PUT(HttpRequest.BodyPublishers.ofString("{\"default_queue_type\": \"quorum\"}"))
                .version(HttpClient.Version.HTTP_1_1)
                .build();
        assertThat(HttpClient.newHttpClient()
                        .send(request, HttpResponse.BodyHandlers.discarding())
                        .statusCode())
                .isEqualTo(204);
    }
}
