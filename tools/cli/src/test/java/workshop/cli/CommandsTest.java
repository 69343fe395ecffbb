package workshop.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.http.client.domain.ExchangeInfo;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.io.BufferedReader;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisClient;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.KnownAnswers;
import workshop.cli.course.Progress;
import workshop.cli.course.TextFiles;
import workshop.common.Redis;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class CommandsTest {
    /** Crashes a program while its main thread waits and its consumer is at work, and then fails. */
    private static final String CRASHING_CHECK = """
            import workshop.lab.*;
            @ExerciseCheck
            class %s {
                @org.junit.jupiter.api.Test
                void crashes(Sandbox lab) throws Exception {
                    lab.queues().channel().queueDeclare("orders", true, false, false, null);
                    lab.queues().publish("", "orders", java.util.List.of("order 7"));
                    new Life(lab).run(life -> {
                        life.channel().basicConsume("orders", true, (tag, order) -> life.crashHere("at work"), tag -> {});
                        new java.util.concurrent.CountDownLatch(1).await();
                    });
                    throw new AssertionError("Lost order 7, in JVM " + ProcessHandle.current().pid() + ".");
                }
            }""";

    /** Redis ends behind the lab's back, as when memory runs out. */
    private static final String SERVER_DIES = """
            import workshop.lab.*;
            @ExerciseCheck class %s {
                @org.junit.jupiter.api.Test void fails(Sandbox lab) throws Exception {
                    try (var redis = workshop.lab.server.Ports.connect(lab.redis().port())) {
                        redis.getOutputStream().write("SHUTDOWN NOSAVE\\r\\n".getBytes());
                        Wait.until("Redis has ended", () -> !lab.redis().isRunning());
                    }
                    throw new AssertionError("Nothing was stored.");
                }
            }""";

    private Learner learner;

    @BeforeEach
    void copyTheWorkshop(Sandbox lab) throws Exception {
        learner = new Learner(lab);
    }

    @Test
    void checkTellsByItsExitStatusAndListIsNeverStale() throws Exception {
        learner.useQuickChecks();
        Map<String, String> turkishLocale = Map.of("JAVA_TOOL_OPTIONS", "-Duser.language=tr -Duser.country=TR");
        assertThat(learner.types(turkishLocale, "CHECK").awaitSuccess().output())
                .contains(learner.solvedBut(0))
                .containsSubsequence(
                        "✓ 01.2",
                        "Solution: " + Path.of("01-simple/src/main/java/workshop/simple/solution/Inbox.java"),
                        learner.exercise("1.2").why().indent(2));
        assertThat(learner.gets(0, "list")).contains("✓ 01.3").doesNotContain("Checking");

        learner.saveCheckout("not Java");

        assertThat(learner.types("list").awaitSuccess().output())
                .contains("✓ 01.2", "· 01.3", learner.solvedBut(1))
                .doesNotContain("Checking 01.2");
    }

    @Test
    void aCheckWithoutServersStoresNoVerdict() {
        Child noBroker = learner.types(Map.of("WORKSHOP_BACKEND", "clouds"), "check", "1.2");

        assertThat(noBroker.awaitExit()).isEqualTo(2);
        assertThat(noBroker.output()).contains("could not be checked", "'clouds'");
        assertThat(learner.course.state().resolve("progress")).doesNotExist();
    }

    @Test
    void aVerdictShowsWhatHappenedACrashCostsNoNewServersAndADeadServerIsNoVerdict() {
        learner.replaceCheck("1.1", SERVER_DIES);
        learner.replaceCheck("1.2", CRASHING_CHECK);
        learner.replaceCheck("1.3", CRASHING_CHECK);

        Child check = learner.types("check", "1.2", "1.3", "1.1");

        assertThat(check.awaitExit()).isEqualTo(2);
        assertThat(check.output())
                .containsPattern(
                        "\\n  Lost order 7, in JVM \\d+\\.\\n  What happened:\\n(    .*\\n)+  Replay: .*\n  Edit: ")
                .containsSubsequence("✗ 01.2", "What happened:", "order 7", "the program crashes at work", "✗ 01.3")
                .doesNotContain("Solution");
        List<String> causes =
                check.lines().stream().filter(line -> line.contains("in JVM")).toList();
        assertThat(causes).containsExactly(causes.get(0), causes.get(0));
        assertThat(check.output()).contains("redis ended by itself").doesNotContain("Nothing was stored");
        assertThat(learner.course.state().resolve("progress/01.1.verdict")).doesNotExist();
    }

    /** A file in the folder's place stops root too, and on every system. */
    @Test
    void aWorkshopThatCannotBeWrittenToKeepsItsStateAtHome(Sandbox lab) {
        TextFiles.write(learner.course.state(), "");
        Map<String, String> home = Map.of("-Duser.home", lab.folder().toString());

        learner.types(home, "hint", "1.2").awaitSuccess();

        assertThat(learner.types(home, "hint", "1.2").awaitSuccess().output()).contains("Hint 2 of");
        assertThat(lab.folder().resolve(".rabbitmq-workshop")).isNotEmptyDirectory();
    }

    @Test
    void theGatePrintsInOrderAndFailsIfOneClaimDoes() throws Exception {
        learner.copy("02-work-queues");
        TextFiles.write(learner.course.root().resolve("tools/cli/released/answers.txt"), "");
        for (String id : List.of("1.2", "2.1")) {
            Exercise exercise = learner.exercise(id);
            learner.declare(exercise.lesson().name(), "nodes: 0");
            learner.replaceCheck(id, "class %s { @org.junit.jupiter.api.Test void passesEverything() {} }");
            TextFiles.write(exercise.knownAnswers(), "=== starter fails with: a loss\n");
        }

        Child gate = learner.types("gate", "1.2", "2.1");

        assertThat(gate.awaitExit()).isEqualTo(1);
        assertThat(gate.output())
                .containsSubsequence(
                        "\n01.2 ",
                        "✗ the starter fails with: a loss",
                        "✓ the solution",
                        "\n02.1 ",
                        "✗ the starter fails with: a loss",
                        "✓ the solution",
                        "gate: ");
    }

    @Test
    void runPassesArgumentsAsTypedWhileAnExerciseIsBroken(Sandbox lab) throws Exception {
        learner.saveCheckout("not Java");

        learner.types("run", "1", "producer", "hi there", "-x", "@pom.xml", "--", "$HOME")
                .awaitSuccess();

        assertThat(lab.queues().drainTexts("lesson01.hello"))
                .containsExactly("hi there", "-x", "@pom.xml", "--", "$HOME");
    }

    @Test
    void runTellsTheStoryOnServersOfItsOwn(Sandbox lab) {
        Child story = learner.types("run", "01").awaitSuccess();

        assertThat(story.output()).containsSubsequence("producer   | Sent: order 1", "consumer   | Received: order 1");
        assertThat(lab.management().getQueues(lab.vhost())).isEmpty();
    }

    @Test
    void runTakesAMainOfTheLearnersOwnAndEndsItAsJavaWould() {
        TextFiles.write(learner.course.root().resolve("01-simple/src/main/java/my/own/Mine.java"), """
                package my.own;
                class Mine {
                    public static void main(String[] args) {
                        long pause = Long.parseLong(args[0]) * 1_000_000;
                        new Thread(() -> {
                            java.util.concurrent.locks.LockSupport.parkNanos(pause);
                            System.out.println("Still at work after main");
                        }).start();
                    }
                }""");
        Child outlivesMain = learner.types("run", "1", "mine", "700");
        Child fails = learner.types("run", "1", "mine", "soon");

        assertThat(outlivesMain.awaitSuccess().output()).contains("Still at work after main");
        assertThat(fails.awaitExit()).isEqualTo(1);
        assertThat(fails.output())
                .contains("NumberFormatException", "Mine.java:4")
                .doesNotContain("picocli");
    }

    @Test
    void aMainNoticesThatNothingReadsItsOutput(Sandbox lab) throws Exception {
        TextFiles.write(learner.course.root().resolve("01-simple/src/main/java/Endless.java"), """
                public class Endless {
                    public static void main(String[] args) {
                        workshop.common.Program.run(broker -> { while (true) System.out.println("a row"); });
                    }
                }""");
        List<String> command = Child.javaCommand(System.getProperty("java.class.path"));
        command.addAll(
                List.of("-Dworkshop.root=" + learner.course.root(), Workshop.class.getName(), "run", "1", "Endless"));
        Process run = new ProcessBuilder(command).start();
        lab.closeLater(run::destroyForcibly);

        try (BufferedReader head = run.inputReader(UTF_8)) {
            assertThat(head.readLine()).isEqualTo("a row");
        }

        Wait.until("the main has ended", () -> !run.isAlive());
        assertThat(run.exitValue()).isEqualTo(1);
    }

    /** The verdict's bytes are those that the first release stored for this answer. */
    @Test
    void anAnswerAndItsProgressFromTheFirstReleaseStillCount() {
        learner.useQuickChecks(); // the gate runs the real check on this answer
        Exercise inbox = learner.exercise("01.2");
        for (Exercise exercise : learner.course.exercises()) {
            TextFiles.write(exercise.file(), TextFiles.read(exercise.starterFile()));
        }
        TextFiles.write(
                inbox.file(),
                KnownAnswers.released(Course.find().exercise("01.2")).orElseThrow());
        TextFiles.write(
                learner.course.state().resolve("progress/01.2.verdict"),
                "solved 488aff85-c036-36ba-b356-6ae810923aee\n");
        TextFiles.write(learner.course.state().resolve("progress/01.3.hints"), "1\n");

        assertThat(new Display(learner.course).tally()).startsWith("1 of " + learner.exercises + " solved, 1 of them");
        assertThat(learner.types("list").awaitSuccess().output())
                .contains("· 01.1", "✓ 01.2", "1 of " + learner.exercises + " solved.");
        assertThat(learner.gets(0, "hint", "1.3")).contains("Hint 2 of");
    }

    @Test
    void restartBringsBackTheStarterAndKeepsEveryAnswerThatItReplaces() throws Exception {
        Exercise inbox = learner.exercise("01.2");
        Progress progress = new Progress(learner.course);
        Path copies = learner.course.state().resolve("answers/01.2");
        progress.record(inbox, Progress.fingerprint(inbox, inbox.answer()), /* solved= */ true);
        progress.nextHint(inbox);
        byte[] notUtf8 = "// 张三\r\n".getBytes(Charset.forName("GBK"));

        assertThat(learner.gets(0, "restart", "1.2"))
                .contains(Path.of(".workshop/answers/01.2/Inbox-1.java").toString());
        assertThat(inbox.answer()).isEqualTo(TextFiles.read(inbox.starterFile()));
        Files.write(inbox.file(), notUtf8);
        learner.gets(0, "restart", "inbox");
        learner.gets(0, "restart", "01-2"); // untouched, so there is nothing to keep
        Files.delete(inbox.file());
        learner.gets(0, "restart", "01.2");

        assertThat(inbox.isUntouched()).isTrue();
        assertThat(TextFiles.below(copies, ".java")).hasSize(2);
        assertThat(copies.resolve("Inbox-1.java")).hasContent(inbox.solution());
        assertThat(copies.resolve("Inbox-2.java")).hasBinaryContent(notUtf8);
        assertThat(learner.course.state().resolve("progress")).isEmptyDirectory();
    }

    @Test
    void restartLeavesAnAnswerThatItCannotKeep() {
        TextFiles.write(learner.course.state().resolve("answers"), "a file where the folder should be");

        assertThat(learner.gets(2, "restart", "1.2")).contains("Could not restart 01.2", "answers");
        assertThat(learner.exercise("1.2").answer())
                .isEqualTo(learner.exercise("1.2").solution());
    }

    @Test
    void hintGivesOneMoreEachTime() {
        List<String> hints = learner.exercise("1.2").hints();
        for (int given = 1; given <= hints.size(); given++) {
            assertThat(learner.gets(0, "hint", "1.2"))
                    .contains(
                            "Hint " + given + " of " + hints.size(),
                            hints.get(given - 1).indent(2).strip())
                    .doesNotContain("Hint " + (given + 1));
        }
        assertThat(learner.gets(0, "hint", "1.2")).doesNotContain("Hint " + (hints.size() + 1));
    }

    @Test
    void anUnknownNameIsAnErrorThatListsTheRealOnes() {
        Map<String, String> mistakes = Map.of(
                "run 9",
                "01-simple",
                "run 1 Nobody",
                "Producer",
                "run 1 Hello",
                "has no main 'Hello'",
                "restart 1",
                "is a whole lesson",
                "check 1.9",
                learner.exercise("1.3").toString());

        mistakes.forEach((command, expected) -> assertThat(learner.gets(2, command.split(" ")))
                .contains(expected)
                .doesNotContain("\tat "));
    }

    @Test
    void runNamesAWrongEncodingOfTheMain() throws Exception {
        Path producer = learner.course.lesson("01").source("Producer").orElseThrow();
        Files.writeString(producer, TextFiles.read(producer), UTF_16);

        assertThat(learner.gets(2, "run", "1", "Producer")).contains("Producer.java is saved as UTF-16");
    }

    @Test
    void resetDeletesOneLessonAndNothingElse(Sandbox lab) throws Exception {
        learner.copy("07-idempotency");
        Channel channel = lab.channel();
        RedisClient redis = lab.closeLater(Redis.at(lab.redisUrl()));
        List<String> others = List.of("lesson06.orders", "lesson070.orders", "my.lesson07.orders");
        for (String name : List.of("lesson07.orders", others.get(0), others.get(1), others.get(2))) {
            channel.queueDeclare(name, true, false, false, Map.of());
            channel.exchangeDeclare(name, "fanout");
            redis.set(name, "1");
        }

        channel.queueDeclare("lesson07.orders.parked", true, false, false, Map.of("x-queue-type", "quorum"));

        assertThat(learner.types("reset", "7").awaitSuccess().output()).containsPattern("Kept: .*lesson07.db");

        assertThat(lab.management().getQueues(lab.vhost()))
                .map(QueueInfo::getName)
                .containsExactlyInAnyOrderElementsOf(others);
        assertThat(lab.management().getExchanges(lab.vhost()))
                .map(ExchangeInfo::getName)
                .containsAll(others)
                .doesNotContain("lesson07.orders");
        assertThat(redis.keys("*")).containsExactlyInAnyOrderElementsOf(others);
    }

    @Test
    void doctorSaysWhatWorksAndWhatIsMissing(Sandbox lab) {
        assertThat(learner.types("doctor").awaitSuccess().output())
                .contains(
                        "✓ Java", "✓ Private servers", "✓ RABBITMQ_URL: RabbitMQ 4.", "✓ Management UI", "✗ REDIS_URL");

        Child misconfigured = learner.types(
                Map.of("WORKSHOP_BACKEND", "clouds", "RABBITMQ_URL", lab.url().replace("guest:guest", "ann:s3cret")),
                "doctor");
        assertThat(misconfigured.awaitExit()).isEqualTo(1);
        assertThat(misconfigured.output())
                .contains("✗ Private servers", "refused the user 'ann'")
                .doesNotContain("s3cret");
    }
}
