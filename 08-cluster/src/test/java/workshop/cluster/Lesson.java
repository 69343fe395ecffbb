package workshop.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The lesson's own files, for tests that run what it ships. */
final class Lesson {
    private Lesson() {}

    /** Maven runs tests in the lesson's folder; an IDE may run them in the one above. */
    static Path file(String name) {
        return Files.isDirectory(Path.of("08-cluster")) ? Path.of("08-cluster", name) : Path.of(name);
    }

    /** The README's shell block that contains the text, with the line ends that sh needs. */
    static String commands(String containing) throws IOException {
        return Pattern.compile("(?s)```sh\\R(.*?)```")
                .matcher(Files.readString(file("README.md")).replace("\r\n", "\n"))
                .results()
                .map(block -> block.group(1))
                .filter(block -> block.contains(containing))
                .findFirst()
                .orElseThrow(() -> new AssertionError("The README has no commands with " + containing));
    }
}
