package workshop.cli;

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

    private Learner learner;

    @BeforeEach
    void copyTheWorkshop(Sandbox lab) throws Exception {
        learner = new Learner(lab);
    }

    @Test
    void checkTellsByItsExitStatusAndListIsNeverStale() throws Exception {
        Map<String, String> turkishLocale = Map.of("JAVA_TOOL_OPTIONS", "-Duser.language=tr -Duser.country=TR");
        assertThat(learner.types(turkishLocale, "CHECK").awaitSuccess().output())
                .contains(learner.solvedBut(0))
                .containsSubsequence(
                        "✓ 01.2",
                        "Solution: " + Path.of("01-simple/src/main/java/workshop/simple/solution/Inbox.java"),
                        learner.exercise("1.2").why().indent(2));
        assertThat(learner.types("list").awaitSuccess().output())
                .contains("✓ 01.3")
                .doesNotContain("Checking");

        Child noBroker = learner.types(Map.of("WORKSHOP_BACKEND", "clouds"), "check", "1.2");
        assertThat(noBroker.awaitExit()).isEqualTo(2);
        assertThat(noBroker.output()).contains("could not be checked", "'clouds'");

        learner.declare("01", "nodes: 0"); // what does not compile needs no broker
        learner.startCheckoutWith("not Java");

        assertThat(learner.types("list").awaitSuccess().output())
                .contains("✓ 01.2", "· 01.3", learner.solvedBut(1))
                .doesNotContain("Checking 01.2");
        Child wrong = learner.types("check", "1.3");
        assertThat(wrong.awaitExit()).isEqualTo(1);
        assertThat(wrong.output()).doesNotContain("Solution");
    }

    @Test
    void aVerdictShowsWhatHappenedAndACrashedAnswerCostsNoNewServers() {
        learner.replaceCheck("1.2", CRASHING_CHECK);
        learner.replaceCheck("1.3", CRASHING_CHECK);

        Child check = learner.types("check", "1.2", "1.3");

        assertThat(check.awaitExit()).isEqualTo(1);
        assertThat(check.output())
                .containsPattern(
                        "\\n  Lost order 7, in JVM \\d+\\.\\n  What happened:\\n(    .*\\n)+  Replay: .*\n  Edit: ")
                .containsSubsequence("✗ 01.2", "What happened:", "order 7", "the program crashes at work", "✗ 01.3");
        List<String> causes =
                check.lines().stream().filter(line -> line.contains("in JVM")).toList();
        assertThat(causes).containsExactly(causes.get(0), causes.get(0));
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
        learner.startCheckoutWith("not Java");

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
                public class Mine {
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
        assertThat(fails.output()).contains("NumberFormatException", "Mine.java:4");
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
        learner.declare("01", "nodes: 0"); // the gate runs the real check on this answer
        learner.replaceCheck("1.2", "class %s { @org.junit.jupiter.api.Test void passes() {} }");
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

        assertThat(new Display(learner.course).tally()).startsWith("1 of " + learner.exercises + " solved, 1 of them");
        assertThat(learner.types("list").awaitSuccess().output())
                .contains("· 01.1", "✓ 01.2", "1 of " + learner.exercises + " solved.");
    }

    @Test
    void restartBringsBackTheStarterAndKeepsEveryAnswerThatItReplaces() throws Exception {
        Exercise inbox = learner.exercise("01.2");
        Progress progress = new Progress(learner.course);
        Path copies = learner.course.state().resolve("answers/01.2");
        progress.record(inbox, Progress.fingerprint(inbox, inbox.answer()), /* solved= */ true);
        progress.nextHint(inbox);
        byte[] notUtf8 = "// 张三\r\n".getBytes(Charset.forName("GBK"));

        assertThat(learner.types("restart", "1.2").awaitSuccess().output())
                .contains(Path.of(".workshop/answers/01.2/Inbox-1.java").toString());
        assertThat(inbox.answer()).isEqualTo(TextFiles.read(inbox.starterFile()));
        Files.write(inbox.file(), notUtf8);
        learner.types("restart", "inbox").awaitSuccess();
        learner.types("restart", "01-2").awaitSuccess(); // untouched, so there is nothing to keep
        Files.delete(inbox.file());
        learner.types("restart", "01.2").awaitSuccess();

        assertThat(inbox.isUntouched()).isTrue();
        assertThat(TextFiles.below(copies, ".java")).hasSize(2);
        assertThat(copies.resolve("Inbox-1.java")).hasContent(inbox.solution());
        assertThat(copies.resolve("Inbox-2.java")).hasBinaryContent(notUtf8);
        assertThat(learner.course.state().resolve("progress")).isEmptyDirectory();
    }

    @Test
    void restartLeavesAnAnswerThatItCannotKeep() {
        TextFiles.write(learner.course.state().resolve("answers"), "a file where the folder should be");

        Child restart = learner.types("restart", "1.2");

        assertThat(restart.awaitExit()).isEqualTo(2);
        assertThat(restart.output()).contains("Could not restart 01.2", "answers");
        assertThat(learner.exercise("1.2").answer())
                .isEqualTo(learner.exercise("1.2").solution());
    }

    @Test
    void hintGivesOneMoreEachTime() {
        List<String> hints = learner.exercise("1.2").hints();
        for (int given = 1; given <= hints.size(); given++) {
            assertThat(learner.types("hint", "1.2").awaitSuccess().output())
                    .contains(
                            "Hint " + given + " of " + hints.size(),
                            hints.get(given - 1).indent(2).strip())
                    .doesNotContain("Hint " + (given + 1));
        }
        assertThat(learner.types("hint", "1.2").awaitSuccess().output()).doesNotContain("Hint " + (hints.size() + 1));
    }

    @Test
    void anUnknownNameIsAnErrorThatListsTheRealOnes() {
        Map<Child, String> mistakes = Map.of(
                learner.types("run", "9"), "01-simple",
                learner.types("run", "1", "Nobody"), "Producer",
                learner.types("run", "1", "Hello"), "has no main 'Hello'",
                learner.types("restart", "1"), "is a whole lesson",
                learner.types("check", "1.9"), learner.exercise("1.3").toString());

        mistakes.forEach((command, expected) -> {
            assertThat(command.awaitExit()).isEqualTo(2);
            assertThat(command.output()).contains(expected).doesNotContain("\tat ");
        });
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
