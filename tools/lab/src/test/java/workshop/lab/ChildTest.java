package workshop.lab;

import static org.assertj.core.api.Assertions.assertThat;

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

class ChildTest {
    /** Starts a child, and a grandchild whose parent exits. Prints the three process ids. */
    private static final String FAMILY = """
            echo pid $$
            sleep 600 & echo pid $!
            (sleep 600 >/dev/null 2>&1 & echo pid $!)
            echo ready
            """;

    static final class Owner {
        public static void main(String[] args) {
            System.out.println("folder " + Leash.temporaryFolder());
            Child family = shell(FAMILY + "wait").awaitLine("ready");
            System.out.println(family.output());
            family.awaitExit();
        }
    }

    @Test
    void killEndsTheWholeTree() {
        try (Child family = shell(FAMILY + "wait").awaitLine("ready")) {
            assertThat(running(family)).hasSize(3);

            family.kill();

            Wait.until("all three are gone", () -> running(family).isEmpty());
        }
    }

    @Test
    void killAlsoEndsAChildThatHasLeftTheGroup() {
        try (Child family = shell("perl -e '$| = 1; setpgrp; print \"pid $$\\n\"; sleep 600' & wait")) {
            assertThat(running(family.awaitLine("pid"))).hasSize(1);

            family.kill();

            Wait.until("it is gone", () -> running(family).isEmpty());
        }
    }

    @Test
    void whatAProgramLeavesBehindEndsWithIt() {
        try (Child family = shell(FAMILY + "exit 3")) {
            assertThat(family.awaitExit()).isEqualTo(3);
            assertThat(family.count("pid")).isEqualTo(3);
            Wait.until("all three are gone", () -> running(family).isEmpty());
        }
    }

    @Test
    void theTreeEndsWhenOurJvmIsKilled() {
        List<String> command = Child.javaCommand(Owner.class, List.of(), List.of());
        try (Child owner = new Child("owner", command, Map.of(), Path.of(".")).awaitLine("ready")) {
            Path folder = Path.of(owner.lines().stream()
                    .filter(line -> line.startsWith("folder "))
                    .findFirst()
                    .orElseThrow()
                    .substring("folder ".length()));
            assertThat(running(owner)).hasSize(3);

            owner.handle().destroyForcibly();

            Wait.until("all three are gone", () -> running(owner).isEmpty());
            Wait.until("its folder is deleted", () -> !Files.exists(folder));
        }
    }

    @Test
    void argumentsStayText() {
        List<String> command = List.of("printf", "%s|", "$HOME", "a b", "; exit 1", "");
        try (Child child = new Child("printf", command, Map.of(), Path.of("."))) {
            assertThat(child.awaitSuccess().output()).isEqualTo("$HOME|a b|; exit 1||");
        }
    }

    @Test
    void anEndlessLineIsCut() {
        try (Child flood = shell("yes | tr -d '\\n'").awaitLine("yyy")) {
            assertThat(flood.lines()).containsExactly("y".repeat(Output.LONGEST_LINE));
        }
    }

    @Test
    void ofAFloodTheNewestLinesAreKept() {
        try (Child flood = shell("yes " + "y".repeat(999) + " | head -n 20000; echo end")) {
            assertThat(flood.awaitSuccess().lines()).endsWith("end");
            assertThat(flood.output().length()).isBetween(Output.CHARACTERS_KEPT / 2, Output.CHARACTERS_KEPT);
        }
    }

    @Property(seed = "1", tries = 200)
    void linesEndAsJavaEndsThem(@ForAll @Chars({'a', '\r', '\n'}) String text) {
        Output output = new Output();

        output.read(new StringReader(text), line -> {});

        assertThat(output.lines()).isEqualTo(text.lines().toList());
    }

    private static Child shell(String script) {
        return new Child("script", List.of("sh", "-c", script), Map.of(), Path.of("."));
    }

    /** A dead process that nobody has reaped has no command. */
    private static List<ProcessHandle> running(Child printer) {
        return printer.lines().stream()
                .filter(line -> line.startsWith("pid "))
                .flatMap(line -> ProcessHandle.of(Long.parseLong(line.substring("pid ".length()))).stream())
                .filter(process -> process.info().command().isPresent())
                .toList();
    }
}
