package workshop.cli.course;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import workshop.common.Problem;

/** Text files, whatever line ends an editor gave them. */
public final class TextFiles {
    private TextFiles() {}

    public static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8)
                    .replaceFirst("^\uFEFF", "")
                    .replaceAll("\r\n?", "\n");
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    static Problem unreadable(Path file, IOException cause) {
        return cause instanceof NoSuchFileException
                ? new Problem(file + " is missing.", "put it back, with git restore or from the zip", cause)
                : new Problem("Could not read " + file + ": " + cause, "make it readable", cause);
    }

    /** Replaces the file in one step, so that a reader never sees half of it. */
    public static void write(Path file, String text) {
        try {
            Path draft = Files.createTempFile(Files.createDirectories(file.resolveSibling("")), "draft", null);
            Files.move(Files.writeString(draft, text), file, StandardCopyOption.ATOMIC_MOVE);
        } catch (IOException e) {
            throw new Problem("Could not write " + file + ": " + e, "make that folder writable", e);
        }
    }

    /** The files below a folder whose names end so, sorted. An editor's hidden side files are left out. */
    public static List<Path> below(Path folder, String ending) {
        try (Stream<Path> files = Files.isDirectory(folder) ? Files.walk(folder) : Stream.empty()) {
            return files.filter(file ->
                            file.toString().endsWith(ending) && !name(file).startsWith("."))
                    .sorted()
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static String name(Path file) {
        return String.valueOf(file.getFileName());
    }
}
