package workshop.durability;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONSUME;

import com.rabbitmq.http.client.domain.UserPermissions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.common.Problem;
import workshop.durability.publishing.Timings;
import workshop.durability.spill.Backlog;
import workshop.durability.spring.SpringProducer;
import workshop.durability.spring.SpringWorker;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** The mains that the story leaves out. */
@LabTest
class MainsTest {
    @Test
    void theSpringProducerFeedsTheSpringWorker(Sandbox lab) throws Exception {
        Child worker = lab.launch("worker", SpringWorker.class, "100");
        Child producer = lab.launch("producer", SpringProducer.class).awaitSuccess();
        worker.awaitLines("Packed", 5).ctrlC();

        assertThat(producer.count("Sent: order")).isEqualTo(5);
        assertThat(Fixtures.packedBy(worker)).isEqualTo(Ledger.ids("order ", 5));
        assertThat(lab.queues().ready(Shop.ORDERS)).isZero();
    }

    @Test
    void theSpringWorkerStopsAfterACancelOnlyIfItsQueueIsGone(Sandbox lab) throws Exception {
        Link link = lab.link();
        Child worker = lab.launch("worker", Map.of("RABBITMQ_URL", lab.url(link.port())), SpringWorker.class)
                .awaitLine("Waiting for orders");

        lab.node().cancelConsumers(lab.vhost());
        Wait.until("it has subscribed again", () -> lab.journal().count(CONSUME) == 2);
        Fixtures.send(lab, Shop.ORDERS, 1);
        worker.awaitLine("Packed: order 1");
        Wait.until("it has acked", () -> lab.journal().count(ACK) == 1);
        lab.queues().deleteBeforeTheCancelPasses(Shop.ORDERS, link);

        assertThat(worker.awaitExit()).isEqualTo(1);
        assertThat(worker.lines())
                .anyMatch(line -> line.contains("the queue is gone"))
                .noneMatch(line -> line.contains("\tat "));
    }

    @Test
    void theSpringWorkerSaysWhyItStopsAfterAPasswordChange(Sandbox lab) throws Exception {
        String user = "packer-of-" + lab.vhost();
        lab.management().createUser(user, "first-secret".toCharArray(), List.of());
        lab.closeLater(() -> lab.management().deleteUser(user));
        lab.management().updatePermissions(lab.vhost(), user, new UserPermissions(".*", ".*", ".*"));
        Link link = lab.link();
        String url = lab.url(link.port()).replace("guest:guest", user + ":first-secret");
        Child worker = lab.launch("worker", Map.of("RABBITMQ_URL", url), SpringWorker.class)
                .awaitLine("Waiting for orders");

        lab.management().updateUser(user, "second-secret".toCharArray(), List.of());
        link.cut();

        assertThat(worker.awaitExit()).isEqualTo(1);
        assertThat(worker.output()).contains("refused the user '" + user + "'").doesNotContain("-secret");
    }

    @Test
    void timingsPrintsEveryRowAndRemovesItsQueue(Sandbox lab) {
        Child timings = lab.launch("timings", Map.of("-Duser.language", "de"), Timings.class, "30")
                .awaitSuccess();

        assertThat(timings.lines()).hasSize(9).allMatch(line -> line.matches(".* [\\d,]+ orders a second"));
        assertThatThrownBy(() -> lab.queues().ready(Timings.QUEUE)).rootCause().hasMessageContaining("NOT_FOUND");
    }

    @Test
    void badInputIsExplained(Sandbox lab) throws Exception {
        for (String bad : List.of("0", "-1", "ten", "", "65536", "99999999999")) {
            assertThatThrownBy(() -> Arguments.number(new String[] {bad}, 0, "the prefetch", 1))
                    .isInstanceOf(Problem.class)
                    .hasMessageContaining("'" + bad + "' will not do as the prefetch");
        }
        assertThatThrownBy(() -> Arguments.atMost(1, new String[] {"5", "10"}))
                .isInstanceOf(Problem.class)
                .hasMessageContaining("Too many arguments: 5 10");
        Path file = Files.writeString(lab.folder().resolve(Backlog.FILE), "a shopping list, not a database");
        assertThatThrownBy(() -> new Backlog(file)).isInstanceOf(Problem.class).hasMessageContaining("not a database");
    }
}
