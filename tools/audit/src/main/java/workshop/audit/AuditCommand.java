package workshop.audit;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import workshop.audit.report.JsonReport;
import workshop.audit.report.Printable;
import workshop.audit.report.Replays;
import workshop.audit.report.Report;
import workshop.audit.report.Rule;
import workshop.audit.report.TextReport;
import workshop.audit.scenario.Faults;
import workshop.audit.stage.Options;
import workshop.lab.server.Ports;

/** The command line. Progress goes to stderr, and the verdict to stdout. */
@Command(
        name = "audit",
        description = "Run a program of your own under faults, and see whether it loses messages.",
        sortOptions = false,
        showEndOfOptionsDelimiterInUsageHelp = true,
        footer = {
            "%nExample: ${sys:workshop.launcher:-./workshop} audit --with \"node send.js\" -- node worker.js",
            "Exit status: 0 no finding, 1 a finding, 2 could not tell. See docs/your-service.md."
        })
public abstract class AuditCommand implements Callable<Integer> {
    private static final int USUAL_PORT = 5672;

    @Option(
            names = "--with",
            paramLabel = "COMMAND",
            description = "A shell command for the other side, such as a publisher. It is not judged.")
    @Nullable
    String companion;

    @Option(
            names = "--message",
            paramLabel = "FILE",
            description = "The body to feed a consumer. {{id}} in it becomes the message's id.")
    @Nullable
    Path message;

    @Option(
            names = "--effects",
            paramLabel = "COMMAND",
            description = "A shell command that prints a message's id once for each effect.")
    @Nullable
    String effects;

    @Option(names = "--allow", paramLabel = "RULE", split = ",", description = "Accept the findings of this rule.")
    List<String> allowed = new ArrayList<>();

    @Option(names = "--json", description = "Print the verdict as JSON.")
    boolean json;

    @Option(names = "--port", paramLabel = "PORT", description = "Where the program finds the broker. Default: 5672.")
    int port = USUAL_PORT;

    @Option(names = "--only", paramLabel = "FAULT", split = ",", description = "Try only this fault.")
    List<String> only = new ArrayList<>();

    @Option(names = "--thorough", description = "Aim the slow faults at all three messages too.")
    boolean thorough;

    @Option(
            names = "--patience",
            paramLabel = "SECONDS",
            description = "How long the program may do nothing before it counts as stopped. Default: 6.")
    int patience = Options.USUAL_PATIENCE;

    @Option(
            names = "--start-timeout",
            paramLabel = "SECONDS",
            description = "How long it may take to first publish or consume. Default: 15.")
    int startTimeout = 15;

    @Parameters(arity = "1..*", paramLabel = "PROGRAM", description = "The program and its arguments.")
    List<String> program = new ArrayList<>();

    @Spec
    @SuppressWarnings("NullAway.Init") // picocli sets it
    CommandSpec spec;

    /** A fault whose run takes longer gets no further aim. It is less than the 5 seconds after which most clients reconnect. */
    Duration slowRun = Duration.ofSeconds(4);

    private volatile boolean stopping;

    protected abstract Path replayFolder();

    @Override
    public Integer call() {
        Options options = new Options(
                program,
                companion,
                effects,
                message,
                within("--port", port, 65_535),
                Duration.ofSeconds(within("--patience", patience, 3_600)),
                Duration.ofSeconds(within("--start-timeout", startTimeout, 3_600)));
        Set<Faults> faults = only.isEmpty() ? EnumSet.allOf(Faults.class) : named("--only", only, Faults.class);
        Report report = new Report(named("--allow", allowed, Rule.class), new Replays(replayFolder()));
        PrintWriter err = spec.commandLine().getErr();
        if (port != USUAL_PORT && !Ports.isFree(USUAL_PORT)) {
            err.println("Port 5672 is in use. A program that ignores RABBITMQ_URL would connect there.");
        }
        // Ctrl-C kills the program and the broker, and what the audit sees from then on is no verdict.
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stopping = true));
        new Audit(options, faults, thorough, slowRun, report, line -> print(err, Printable.line(line))).run();
        print(spec.commandLine().getOut(), json ? JsonReport.of(report) : TextReport.of(report));
        return report.exitStatus();
    }

    private void print(PrintWriter to, String text) {
        if (!stopping) {
            to.println(text);
        }
    }

    private int within(String option, int value, int most) {
        if (value < 1 || value > most) {
            throw new ParameterException(
                    spec.commandLine(), option + " must be from 1 to " + most + ", not " + value + ".");
        }
        return value;
    }

    private <E extends Enum<E>> Set<E> named(String option, List<String> names, Class<E> type) {
        Set<E> chosen = EnumSet.noneOf(type);
        for (String name : names) {
            chosen.add(Stream.of(type.getEnumConstants())
                    .filter(constant -> constant.toString().equalsIgnoreCase(name.strip()))
                    .findFirst()
                    .orElseThrow(() -> new ParameterException(
                            spec.commandLine(),
                            option + " does not know '" + name + "'. It knows " + EnumSet.allOf(type) + ".")));
        }
        return chosen;
    }
}
