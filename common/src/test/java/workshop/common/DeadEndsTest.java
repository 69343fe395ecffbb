package workshop.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.ConnectException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.server.Os;
import workshop.lab.server.Ports;

/** What newcomers give up on. The mains of one test run side by side, since several must wait out a timeout. */
@LabTest
class DeadEndsTest {
    private static final List<String> ROLES = List.of("channel", "publisher");

    record DeadEnd(Child main, List<String> says) {
        DeadEnd(Sandbox lab, String role, String variable, String url, String... says) {
            this(lab.launch(role, Map.of(variable, url), Sample.class, role), List.of(says));
        }
    }

    static void assertExplained(List<DeadEnd> deadEnds) {
        SoftAssertions.assertSoftly(softly -> deadEnds.forEach(end -> {
            softly.assertThat(end.main().awaitExit()).as(end.main().output()).isEqualTo(1);
            softly.assertThat(end.main().output())
                    .contains(end.says())
                    .contains("Next: ")
                    .doesNotContain("\tat ", "s3cret", "Sent.");
            softly.assertThat(end.main().lines()).hasSizeLessThanOrEqualTo(4);
        }));
    }

    private static List<DeadEnd> inEachRole(Sandbox lab, String url, String... says) {
        return ROLES.stream()
                .map(role -> new DeadEnd(lab, role, "RABBITMQ_URL", url, says))
                .toList();
    }

    /** Connects in both ways. Program prints a Problem as it is, so this needs no JVM of its own. */
    private static void assertRefused(String url, String... says) {
        Stream.<ThrowingCallable>of(
                        () -> Broker.at(url).connectPublisher("refused"),
                        () -> new ConfirmedPublisher(Broker.at(url), "refused"))
                .map(way -> inThread(() -> assertProblem(way, says)))
                .toList()
                .forEach(CompletableFuture::join);
    }

    private static void assertProblem(ThrowingCallable call, String... says) {
        assertThatThrownBy(call)
                .isInstanceOf(Problem.class)
                .hasMessageContainingAll(says)
                .hasMessageNotContaining("s3cret");
    }

    private static CompletableFuture<Void> inThread(Runnable job) {
        return CompletableFuture.runAsync(job, task -> new Thread(task).start());
    }

    @Test
    void noBrokerOrSomethingElseOnThePort(Sandbox lab) {
        String nobody = "amqp://ann:s3cret@127.0.0.1:" + Ports.free();
        DeadEnd main = new DeadEnd(
                lab, "channel", "RABBITMQ_URL", nobody, "No RabbitMQ answers at 127.0.0.1:", Os.LAUNCHER + " up");
        int http = URI.create(lab.node().managementUrl()).getPort();

        CompletableFuture.allOf(
                        inThread(() -> assertRefused(lab.url(http), "does not speak AMQP")),
                        inThread(() -> assertRefused(lab.url(lab.redis().port()), "does not speak AMQP")),
                        inThread(() -> assertRefused(lab.url().replace("amqp:", "amqps:"), "TLS")))
                .join();
        assertExplained(List.of(main));
    }

    @Test
    void aBrokerThatIsStillBootingIsWaitedFor(Sandbox lab) throws Exception {
        Sample.declare(lab.channel());
        for (String role : ROLES) {
            Link link = lab.link();
            link.takeDown();
            Child main = lab.launch(role, Map.of("RABBITMQ_URL", lab.url(link.port())), Sample.class, role);

            main.awaitLine("Waiting for RabbitMQ");
            link.restore();

            assertThat(main.awaitSuccess().lines()).endsWith("Sent.");
        }
    }

    @Test
    void wrongCredentialsAnUnknownVirtualHostOrNoPermission(Sandbox lab) {
        lab.management().createUser("intern", "s3cret".toCharArray(), List.of());
        assertRefused(lab.url().replace("guest:guest", "ann:s3cret"), "refused the user 'ann'");
        assertRefused(lab.url().replace("guest:guest", "guest:s3cret"), "only from the broker's own host");
        assertRefused(lab.url() + "-typo", "no virtual host '" + lab.vhost() + "-typo'");
        assertRefused(lab.url().replace("guest:guest", "intern:s3cret"), "No permission", "set_permissions");
        assertExplained(
                List.of(new DeadEnd(lab, "channel", "RABBITMQ_URL", "amqp://ann:s3cret", "RABBITMQ_URL has no host")));
    }

    @Test
    void aQueueWithOtherSettingsIsNamedAndLeftAlone(Sandbox lab) throws Exception {
        lab.channel().queueDeclare(Sample.QUEUE, true, false, false, Map.of("x-max-length", 7));
        lab.queues().publish("", Sample.QUEUE, List.of("precious"));

        assertExplained(List.of(new DeadEnd(
                lab,
                "channel",
                "RABBITMQ_URL",
                lab.url(),
                Sample.QUEUE,
                "x-max-length",
                "'7'",
                Os.LAUNCHER + " reset 01")));

        assertThat(lab.queues().drainTexts(Sample.QUEUE)).containsExactly("precious");
    }

    @Test
    void aFullQueue(Sandbox lab) throws Exception {
        lab.queues().policy("full", Sample.QUEUE, Map.of("max-length", 1, "overflow", "reject-publish"));
        Sample.declare(lab.channel());
        lab.queues().publish("", Sample.QUEUE, List.of("the only one that fits"));

        assertExplained(inEachRole(lab, lab.url(), "a queue is full"));
    }

    @Test
    void anAlarm(Sandbox lab) throws Exception {
        Sample.declare(lab.channel());
        lab.node().raiseMemoryAlarm();

        Child service = lab.launch("service", Sample.class, "service");

        assertExplained(inEachRole(lab, lab.url(), "alarm (low on memory)"));

        service.awaitLine("alarm (low on memory)");
        lab.node().clearMemoryAlarm();
        service.awaitSuccess();
    }

    @Test
    void redisDownOrRefusing(Sandbox lab) {
        assertProblem(() -> Redis.at("redis://127.0.0.1:" + lab.node().port()), "No Redis answers");
        assertProblem(() -> Redis.at(lab.redisUrl().replace("//", "//ann:s3cret@")), "Redis refused us");
        assertProblem(() -> Redis.at(lab.redisUrl() + "/99"), "out of range");
        assertExplained(List.of(new DeadEnd(
                lab, "redis", "REDIS_URL", "redis://:s3cret@127.0.0.1:" + Ports.free(), "No Redis answers")));
    }

    @Test
    void aBrokerThatIsTooOld(Sandbox lab) {
        // The node tells these properties to each new client, in place of its own.
        setServerProperties(lab, "[{version, \"3.13.7\"}]");
        try {
            assertRefused(lab.url(), "RabbitMQ 3.13.7", "too old");
        } finally {
            setServerProperties(lab, "[]");
        }
    }

    private static void setServerProperties(Sandbox lab, String properties) {
        lab.node().run("rabbitmqctl", "eval", "application:set_env(rabbit, server_properties, " + properties + ").");
    }

    @Test
    void noChannelLeft(Sandbox lab) {
        assertExplained(
                List.of(new DeadEnd(lab, "channels", "RABBITMQ_URL", lab.url() + "?channel_max=1", "channel_max")));
    }

    @Test
    void onlyProgramAdvisesTheWorkshopsCommand() {
        Broker nobody = Broker.at("amqp://127.0.0.1:" + Ports.free());

        assertThatThrownBy(() -> Redis.at("redis://" + nobody))
                .message()
                .contains("No Redis")
                .doesNotContain("workshop");
        assertThat(Diagnosis.ofConnecting(new ConnectException(), nobody))
                .message()
                .contains("No RabbitMQ")
                .doesNotContain("workshop");
    }

    @Test
    void aBugKeepsItsStackTrace(Sandbox lab) {
        Child main = lab.launch("bug", Sample.class, "bug");

        assertThat(main.awaitExit()).isEqualTo(1);
        assertThat(main.output()).contains("IllegalStateException: a bug", "\tat workshop.common.Sample");
    }
}
