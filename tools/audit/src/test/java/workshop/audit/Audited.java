package workshop.audit;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import workshop.lab.Child;
import workshop.lab.server.Os;
import workshop.lab.server.Ports;

/** One audit, through its command line. All share this JVM's broker. A fault gets one aim, or all with {@code --thorough}. */
record Audited(int status, String out, String err) {
    static final int PORT = Ports.free();
    /** For a program that gives a sign, so that the limits bound only a failure. */
    static final String PATIENT = "--patience=60 --start-timeout=120";
    /** For a finding that shows only as silence. */
    static final String IMPATIENT = "--patience=1 --start-timeout=120";

    /** With {@code --json}. Options and habits are words with spaces between them. */
    static Audited of(String options, Class<?> main, String habits, String... furtherOptions) {
        List<String> all = new ArrayList<>(List.of((options + " --json").split(" ", -1)));
        all.addAll(List.of(furtherOptions));
        return of(all, command(main, habits.split(" ", -1)));
    }

    static Audited of(List<String> options, List<String> program) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] arguments = Stream.of(List.of("--port=" + PORT), options, List.of("--"), program)
                .flatMap(List::stream)
                .toArray(String[]::new);
        AuditCommand audit = new AuditCommand() {
            @Override
            protected Path replayFolder() {
                return Path.of("target", "replays");
            }
        };
        audit.slowRun = Duration.ZERO;
        int status = new CommandLine(audit)
                .setOverwrittenOptionsAllowed(true)
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments);
        return new Audited(status, out.toString(), err.toString());
    }

    static List<String> command(Class<?> main, String... habits) {
        return Child.javaCommand(main, List.of(), List.of(habits));
    }

    static String shellCommand(Class<?> main, String... habits) {
        return command(main, habits).stream().map(Audited::quoted).collect(joining(" "));
    }

    /** One word for this system's shell. */
    static String quoted(Object word) {
        return Os.WINDOWS ? "\"" + word + "\"" : "'" + word + "'";
    }

    JsonNode json() {
        return JsonMapper.shared().readTree(out);
    }

    List<String> each(String list, String field) {
        return json().get(list)
                .valueStream()
                .map(entry -> entry.get(field).asString())
                .toList();
    }

    Audited finds(String... rules) {
        assertThat(each("findings", "rule")).as(out).containsExactlyInAnyOrder(rules);
        assertThat(status).as(out).isEqualTo(1);
        return this;
    }

    /** No finding, and each of these faults has landed and was survived. */
    Audited passes(String... faults) {
        assertThat(status).as(out).isZero();
        assertThat(each("findings", "rule")).as(out).isEmpty();
        assertThat(each("trials", "result")).as(out).doesNotContain("could not tell");
        assertThat(json().get("trials")
                        .valueStream()
                        .filter(trial -> trial.get("result").asString().equals("passed"))
                        .map(trial -> trial.get("fault").asString()))
                .as(out)
                .contains(faults);
        return this;
    }

    Audited couldNotTell(String words) {
        assertThat(status).as(out).isEqualTo(2);
        assertThat(out).contains(words);
        return this;
    }
}
