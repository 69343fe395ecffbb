package workshop.cli.course;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import workshop.common.Problem;
import workshop.lab.server.Leash;

/** The jars that a module's pom.xml asks for, apart from the workshop's own. Maven fetches them when first needed. */
public final class Libraries {
    private final Course course;
    private final Path module;
    private final boolean withTestRunner;

    private Libraries(Course course, Path module, boolean withTestRunner) {
        this.course = course;
        this.module = module;
        this.withTestRunner = withTestRunner;
    }

    public static List<Path> of(Course course, Path module) {
        return new Libraries(course, module, /* withTestRunner= */ false).jars();
    }

    /** Also fetches what {@code mvn test} needs, which Maven does only when it meets its first test. */
    public static List<Path> withTestRunner(Course course, Path module) {
        return new Libraries(course, module, /* withTestRunner= */ true).jars();
    }

    private List<Path> jars() {
        return fromTheZip().or(this::fetchedEarlier).orElseGet(this::fetchInTurn);
    }

    /** The classroom zip has them beside a copy of the pom.xml that they are for. */
    private Optional<List<Path>> fromTheZip() {
        Path folder = course.root().resolve("lib").resolve(TextFiles.name(module));
        Path pom = folder.resolve("pom.xml");
        return Files.exists(pom) && TextFiles.read(pom).equals(TextFiles.read(module.resolve("pom.xml")))
                ? Optional.of(TextFiles.below(folder, ".jar"))
                : Optional.empty();
    }

    /** The list's first line is a fingerprint of the poms. Each further line is a jar in Maven's local repository. */
    private Optional<List<Path>> fetchedEarlier() {
        List<String> lines =
                Files.exists(list()) ? TextFiles.read(list()).lines().toList() : List.of();
        return lines.isEmpty() || !lines.get(0).equals(fingerprint())
                ? Optional.empty()
                : Optional.of(lines.stream().skip(1).map(Path::of).toList())
                        .filter(jars -> jars.stream().allMatch(Files::exists));
    }

    /** Two Mavens that download the same file can spoil it, so other threads and commands wait. */
    private List<Path> fetchInTurn() {
        Path folder = list().resolveSibling("");
        synchronized (Libraries.class) {
            try (FileChannel turn =
                    FileChannel.open(Files.createDirectories(folder).resolve("lock"), CREATE, WRITE)) {
                if (turn.tryLock() == null) {
                    System.err.println("Waiting for another command, which is fetching libraries ...");
                    turn.lock();
                }
                return fetchedEarlier().orElseGet(this::fetch);
            } catch (IOException e) {
                throw new Problem("Could not write to " + folder + ": " + e, "make that folder writable", e);
            }
        }
    }

    /** Maven works on a copy of the poms, so it compiles no exercise and disturbs no other build. */
    private List<Path> fetch() {
        System.err.println("Asking Maven for the libraries of " + TextFiles.name(module) + " (once) ...");
        String fingerprint = fingerprint();
        Path copy = Leash.temporaryFolder();
        // A resource can switch a profile of the parent pom on or off.
        Stream.of(
                        poms(),
                        TextFiles.below(course.root().resolve(".mvn"), ""),
                        TextFiles.below(module.resolve("src/main/resources"), ""))
                .flatMap(List::stream)
                .forEach(file -> TextFiles.write(copy.resolve(course.root().relativize(file)), TextFiles.read(file)));
        Path name = course.root().relativize(module);
        if (withTestRunner) {
            TextFiles.write(
                    copy.resolve(name).resolve("src/test/java/FirstTest.java"),
                    "class FirstTest { @org.junit.jupiter.api.Test void runs() {} }");
        }
        Maven.run(
                copy,
                "-pl",
                ":" + TextFiles.name(module),
                "-am",
                withTestRunner ? "test" : "compile",
                "dependency:build-classpath",
                "-DexcludeGroupIds=workshop",
                "-Dmdep.outputFile=libraries.txt");
        String classPath = TextFiles.read(copy.resolve(name).resolve("libraries.txt"));
        String jars = classPath.strip().replace(File.pathSeparator, "\n");
        TextFiles.write(list(), fingerprint + "\n" + jars + "\n"); // in one step, and only now that all are there
        return jars.lines().map(Path::of).toList();
    }

    private Path list() {
        return course.state().resolve("libraries/" + TextFiles.name(module) + ".txt");
    }

    private String fingerprint() {
        return TextFiles.hash(poms().stream().map(TextFiles::read).collect(joining()));
    }

    private List<Path> poms() {
        List<Path> modules = new ArrayList<>(List.of(course.root()));
        modules.addAll(TextFiles.entries(course.root()));
        modules.addAll(TextFiles.entries(course.root().resolve("tools")));
        return modules.stream()
                .map(folder -> folder.resolve("pom.xml"))
                .filter(Files::exists)
                .toList();
    }
}
