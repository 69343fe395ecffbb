package workshop.cli.judge;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import workshop.cli.course.Course;
import workshop.cli.course.Lesson;
import workshop.cli.course.Libraries;
import workshop.cli.course.TextFiles;
import workshop.lab.Child;
import workshop.lab.server.Leash;

/** What a lesson is compiled against and runs on: the command's own class path, unless it has libraries of its own. */
public record ClassPath(List<Path> entries) {
    /** Those of the command's jars that run a story or a check, and draw its page. */
    private static final Pattern TEST_RUNNER = Pattern.compile("(common|lab|view|snakeyaml-engine|preact|htm"
            + "|junit-platform-launcher)-\\d.*|jackson-(core|databind)-2\\..*");

    private static @Nullable List<Path> testRunner;

    public static ClassPath ofCommand() {
        return new ClassPath(Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(Path::of)
                .toList());
    }

    public static ClassPath forMains(Course course, Lesson lesson) {
        return lesson.catalogue().ownLibraries() ? new ClassPath(Libraries.of(course, lesson.folder())) : ofCommand();
    }

    /** The resources are on it too, since a logger looks for its settings beside its own jar. */
    public static ClassPath forTests(Course course, Lesson lesson) {
        if (!lesson.catalogue().ownLibraries()) {
            return ofCommand();
        }
        List<Path> resources = Stream.of("src/test/resources", "src/main/resources")
                .map(lesson.folder()::resolve)
                .toList();
        return forMains(course, lesson).between(resources, testRunner());
    }

    public ClassPath between(List<Path> first, List<Path> last) {
        return new ClassPath(
                Stream.of(first, entries, last).flatMap(List::stream).toList());
    }

    /** The start of a command line for a JVM with this class path. */
    public List<String> javaCommand() {
        return Child.javaCommand(toString());
    }

    @Override
    public String toString() {
        return entries.stream().map(Path::toString).collect(joining(File.pathSeparator));
    }

    private static synchronized List<Path> testRunner() {
        if (testRunner == null) {
            List<Path> own = new ArrayList<>(ofCommand().entries);
            List<Path> needed = new ArrayList<>();
            for (Path entry : List.copyOf(own)) {
                if (Files.isDirectory(entry)) {
                    needed.add(entry);
                } else if (entry.endsWith("workshop.jar")) {
                    needed.add(withoutManifest(entry));
                    own.addAll(TextFiles.entries(entry.toAbsolutePath().resolveSibling("")));
                }
            }
            own.stream()
                    .filter(jar -> TEST_RUNNER.matcher(TextFiles.name(jar)).matches())
                    .distinct()
                    .forEach(needed::add);
            testRunner = List.copyOf(needed);
        }
        return testRunner;
    }

    /** The manifest would bring in all of the command's libraries. */
    private static Path withoutManifest(Path jar) {
        try {
            Path copy = Files.write(Leash.temporaryFolder().resolve("runner.jar"), Files.readAllBytes(jar));
            try (FileSystem inside = FileSystems.newFileSystem(copy)) {
                Files.delete(inside.getPath("META-INF/MANIFEST.MF"));
            }
            return copy;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
