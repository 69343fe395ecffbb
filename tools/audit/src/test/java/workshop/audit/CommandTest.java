package workshop.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.audit.Audited.PATIENT;

import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import workshop.audit.programs.Greeter;
import workshop.audit.programs.Sender;
import workshop.audit.programs.Unruly;
import workshop.audit.report.Advice;
import workshop.audit.report.Rule;
import workshop.audit.scenario.Faults;
import workshop.lab.Wait;
import workshop.lab.server.Os;

class CommandTest {
    @TempDir
    Path folder;

    @Test
    void aFindingNamesTheMessageAndShowsTheEventsTheFixAndTheLesson() {
        Audited audit = Audited.of(
                List.of("--only=no-queue", "--patience=60", "--start-timeout=120"),
                Audited.command(Sender.class, "not-mandatory", "no-ids", "text=\033[2Jamqp://ann:s3cret@x/"));

        assertThat(audit.status()).isEqualTo(1);
        assertThat(audit.out())
                .containsSubsequence(
                        "FINDING unroutable",
                        "\"?[2Jamqp://ann:***@x/1\" is in no queue, and the program exited with 0.",
                        "the queue orders is deleted",
                        "publishes",
                        "RabbitMQ confirms",
                        "Fix: Publish with mandatory",
                        "Read: 04-routing-topic/README.md",
                        "Replay: file:")
                .doesNotContain("s3cret", "\033");
        assertThat(audit.err()).contains("It publishes 1 message, and ends.", "finding: unroutable");
    }

    @Test
    void everyRuleLinksALessonAndIsInTheManual() throws IOException {
        String page = Files.readString(Path.of("../../docs/your-service.md"));

        assertThat(Rule.values())
                .allSatisfy(rule -> assertThat(Path.of("../..", rule.lesson())).exists());
        assertThat(Stream.of(Rule.values(), Advice.values(), Faults.values()).flatMap(Stream::of))
                .allSatisfy(name -> assertThat(page).contains("`" + name + "`"));
    }

    @Test
    void anAllowedLossIsShownAndDoesNotFailTheRun() {
        Audited audit = Audited.of(PATIENT + " --only=no-queue --allow=unroutable", Sender.class, "not-mandatory");

        assertThat(audit.status()).isZero();
        assertThat(audit.json().get("verdict").asString()).isEqualTo("no finding");
        assertThat(audit.each("findings", "allowed")).containsExactly("true");
        assertThat(Path.of(URI.create(audit.each("findings", "replay").get(0))))
                .content(UTF_8)
                .contains("Audit: unroutable");
    }

    @Test
    void aFaultThatNeverLandedIsNotAPass() {
        String onlyOnce = "mkdir " + Audited.quoted(folder.resolve("ran")) + " && " + Audited.shellCommand(Sender.class)
                + " || exit 0";

        Audited audit = Audited.of(List.of("--json", "--only=no-queue", "--start-timeout=120"), Os.inShell(onlyOnce));

        assertThat(audit.couldNotTell("Too few faults").each("trials", "result"))
                .containsExactly("not tried");
    }

    @ParameterizedTest
    @CsvSource({
        "--allow=everything, It knows [no-confirms",
        "--only=fire,        It knows [message-swallowed",
        "--port=70000,       --port must be from 1 to 65535",
        "--patience=0,       --patience must be from 1",
        "--message=nowhere,  --message needs a file"
    })
    void aBadOptionIsNamed(String option, String words) {
        Audited audit = Audited.of(List.of(option), List.of("true"));

        assertThat(audit.status()).isEqualTo(2);
        assertThat(audit.out() + audit.err()).contains(words);
    }

    @Test
    void itRefusesAPortThatIsTakenOnEitherLoopbackAddressAndServesBoth() throws IOException {
        Path started = folder.resolve("started");
        for (InetAddress address : loopbackAddresses()) {
            try (ServerSocket taken = new ServerSocket(Audited.PORT, 1, address)) {
                Audited.of(List.of(), Os.inShell("mkdir " + Audited.quoted(started)))
                        .couldNotTell("Cannot listen on port " + taken.getLocalPort());
            }
            Audited.of(PATIENT + " --only=no-queue", Sender.class, "host=" + address.getHostAddress())
                    .passes("no-queue");
        }
        assertThat(started).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({"160301000100, speaks TLS", "414d515003010000, speaks AMQP 1.0"})
    void anotherProtocolCannotBeJudged(String greeting, String words) {
        Audited.of(PATIENT, Greeter.class, greeting).couldNotTell(words);
    }

    @Test
    void optionsForAConsumerAreNotDroppedInSilenceForAPublisher() {
        Audited audit = Audited.of(PATIENT + " --only=link-cut --effects=true", Sender.class, "");
        assertThat(audit.couldNotTell("None of the chosen faults applies").err())
                .contains("--effects and --message are not used");
    }

    @Test
    void aProgramThatShowsNothingCannotBeJudged() {
        Audited.of(List.of(), List.of("no-such-program")).couldNotTell("could not be started");
        Audited.of(List.of(), List.of("node send.js")).couldNotTell("no quotes around the whole command");
        Audited.of(PATIENT, Unruly.class, "reads")
                .couldNotTell("its input is empty")
                .couldNotTell("in the foreground");
        Audited.of("--start-timeout=1", Unruly.class, "floods").couldNotTell("did not connect");
        Audited wrongLogin =
                Audited.of(PATIENT, Sender.class, "password=s3cret").couldNotTell("did not log in");

        assertThat(wrongLogin.out() + wrongLogin.err()).doesNotContain("s3cret");
    }

    @Test
    void aProgramThatHangsFloodsItsOutputAndForksIsEndedWithAllItsChildren() throws IOException {
        Path ids = folder.resolve("ids");

        Audited.of(List.of("--start-timeout=120"), Audited.command(Unruly.class, "forks", ids.toString()))
                .couldNotTell("speaks TLS");

        assertThat(Files.readAllLines(ids))
                .hasSize(3)
                .allSatisfy(id -> Wait.until(id + " has ended", () -> hasEnded(id)));
    }

    @Test
    void aFloodOfMessagesIsJudgedByItsStart() {
        Audited audit =
                Audited.of(PATIENT + " --only=no-queue", Sender.class, "count=2000000000 no-confirms not-mandatory");

        assertThat(audit.finds("unroutable").err()).contains("Only its first messages are put to the test");
    }

    /** A process that has ended has no command, even before it is reaped. On Windows it is not alive. */
    private static boolean hasEnded(String id) {
        return ProcessHandle.of(Long.parseLong(id))
                .filter(ProcessHandle::isAlive)
                .flatMap(process -> process.info().command())
                .isEmpty();
    }

    private static List<InetAddress> loopbackAddresses() throws IOException {
        return Collections.list(NetworkInterface.getByInetAddress(InetAddress.getLoopbackAddress())
                        .getInetAddresses())
                .stream()
                .filter(InetAddress::isLoopbackAddress)
                .toList();
    }
}
