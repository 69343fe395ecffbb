package workshop.lab;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import org.junit.jupiter.api.Test;
import workshop.lab.server.Leash;
import workshop.lab.server.Os;

class ChildTest {
    @Test
    void killEndsTheWholeTreeAndRunsNoHook() {
        try (Child family = Script.start("hook", "pid", "child", "orphan", "child-in-its-own-group", "ready", "wait")) {
            assertThat(running(family.awaitLine("ready"))).hasSize(4);

            family.kill();

            Wait.until("all four are gone", () -> running(family).isEmpty());
            assertThat(family.lines()).doesNotContain("hook ran");
        }
    }

    @Test
    void ctrlCRunsTheHooksOfThatChildAlone() {
        try (Child one = Script.start("hook", "ready", "wait");
                Child other = Script.start("hook", "ready", "wait")) {
            other.awaitLine("ready");

            one.awaitLine("ready").ctrlC();

            assertThat(one.lines()).contains("hook ran");
            assertThat(other.isAlive()).isTrue();
            other.ctrlC();
            assertThat(other.lines()).contains("hook ran");
        }
    }

    @Test
    void whatAProgramLeavesBehindEndsWithIt() {
        try (Child family = Script.start("pid", "child", "orphan", "fail")) {
            assertThat(family.awaitExit()).isEqualTo(3);
            assertThat(family.count("pid")).isEqualTo(3);
            Wait.until("all three are gone", () -> running(family).isEmpty());
        }
    }

    /** The owner is no Child here: the end of a Child would end its tree in any case. */
    @Test
    void theTreeEndsWhenOurJvmIsKilled() throws IOException {
        Process owner = Os.start(new ProcessBuilder(Script.command("folder", "lab-child", "wait")));
        List<String> lines;
        try {
            lines = owner.inputReader()
                    .lines()
                    .takeWhile(line -> !line.equals("ready"))
                    .toList();
            assertThat(running(lines)).hasSize(3);
        } finally {
            owner.destroyForcibly().onExit().join();
        }

        Wait.until("all three are gone", () -> running(lines).isEmpty());
        Path folder = Path.of(lines.get(0).substring("folder ".length()));
        Wait.until("its folder is deleted", () -> {
            Leash.temporaryFolder(); // on Windows, this clears it away
            return !Files.exists(folder);
        });
    }

    @Test
    void argumentsStayTextAndTheInputIsEmpty() {
        List<String> words = List.of(
                "$HOME", "%PATH%", "a b", "; exit 1", "", "*", "{\"a\": \"\\\"\"}", "\"q\"", "C:\\a b\\", "a&b");
        try (Child ascii = Script.start(words.toArray(String[]::new));
                Child other = Script.start("input", "é 绿茶")) {
            assertThat(ascii.awaitSuccess().lines())
                    .endsWith(words.stream().map(word -> "[" + word + "]").toArray(String[]::new));
            assertThat(other.awaitSuccess().lines()).endsWith("read -1", "[é 绿茶]");
        }
    }

    @Test
    void aLineForTheShellKeepsItsQuotes() {
        String line =
                Script.command("a  b").stream().map(word -> '"' + word + '"').collect(joining(" "));
        try (Child shell = new Child("shell", Os.inShell("echo one&& " + line), Map.of(), Path.of("."))) {
            assertThat(shell.awaitSuccess().lines()).containsSubsequence("one", "[a  b]");
        }
    }

    @Test
    void anEndlessLineIsCut() {
        try (Child flood = Script.start("endless-line").awaitLine("yyy")) {
            assertThat(flood.lines()).endsWith("y".repeat(Output.LONGEST_LINE));
        }
    }

    @Test
    void ofAFloodTheNewestLinesAreKept() {
        try (Child flood = Script.start("flood", "end")) {
            assertThat(flood.awaitSuccess().lines()).endsWith("[end]");
            assertThat(flood.output().length()).isBetween(Output.CHARACTERS_KEPT / 2, Output.CHARACTERS_KEPT);
        }
    }

    @Property(seed = "1", tries = 200)
    void linesEndAsJavaEndsThem(@ForAll @Chars({'a', '\r', '\n'}) String text) {
        Output output = new Output();

        output.read(new StringReader(text), line -> {});

        assertThat(output.lines()).isEqualTo(text.lines().toList());
    }

    private static List<ProcessHandle> running(Child printer) {
        return running(printer.lines());
    }

    /** A dead process that nobody has reaped has no command. On Windows it keeps its command, but is not alive. */
    private static List<ProcessHandle> running(List<String> lines) {
        return lines.stream()
                .filter(line -> line.startsWith("pid "))
                .flatMap(line -> ProcessHandle.of(Long.parseLong(line.substring("pid ".length()))).stream())
                .filter(process -> process.isAlive() && process.info().command().isPresent())
                .toList();
    }
}
