package workshop.cli.course;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import workshop.common.Problem;
import workshop.lab.server.Os;

/** Text files, whatever line ends an editor gave them. */
public final class TextFiles {
    private TextFiles() {}

    public static String read(Path file) {
        return source(file).replaceFirst("^\uFEFF", "");
    }

    /** Keeps a byte order mark, because javac refuses one, and Maven must agree with the command. */
    public static String source(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8)
                    .replace("\r\n", "\n")
                    .replace('\r', '\n');
        } catch (IOException e) {
            throw unreadable(file, e);
        }
    }

    public static Map<Path, String> sources(List<Path> files) {
        Map<Path, String> texts = new TreeMap<>();
        files.forEach(file -> texts.put(file, source(file)));
        return texts;
    }

    /** Java source without its comments and spaces, for comparing. */
    public static String bareCode(String source) {
        return source.replaceAll("(?ms)^\\s*/\\*.*?\\*/", "")
                .replaceAll("(?m)(^|\\s)//.*$", "")
                .replaceAll("\\s", "");
    }

    static String hash(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
    }

    static Problem unreadable(Path file, IOException cause) {
        return cause instanceof NoSuchFileException
                ? new Problem(file + " is missing.", "put it back, with git restore or from the zip", cause)
                : new Problem("Could not read " + file + ": " + cause, "make it readable", cause);
    }

    /** Replaces the file in one step, so that a reader never sees half of it, nor the draft. */
    public static void write(Path file, String text) {
        try {
            Path draft = Files.createTempFile(Files.createDirectories(file.resolveSibling("")), ".draft", null);
            try {
                replace(file, Files.writeString(draft, text));
            } finally {
                Files.deleteIfExists(draft);
            }
        } catch (IOException e) {
            throw new Problem("Could not write " + file + ": " + e, "make that folder writable", e);
        }
    }

    /** Windows refuses while any program has the file open, as a second command or a virus scanner has for a moment. */
    private static void replace(Path file, Path draft) throws IOException {
        long giveUp = System.nanoTime() + SECONDS.toNanos(Os.WINDOWS ? 5 : 0);
        while (true) {
            try {
                Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
                return;
            } catch (FileSystemException refused) {
                if (System.nanoTime() - giveUp >= 0) {
                    throw refused;
                }
                LockSupport.parkNanos(MILLISECONDS.toNanos(10));
            }
        }
    }

    /** The files below a folder whose names end so, sorted. An editor's side files are left out. */
    public static List<Path> below(Path folder, String ending) {
        return walk(folder)
                .filter(file -> file.toString().endsWith(ending))
                .sorted()
                .toList();
    }

    public static List<Path> classesBelow(Path folder) {
        return below(folder, ".java").stream()
                .filter(file -> !file.endsWith("package-info.java"))
                .toList();
    }

    /** What a folder holds, sorted. Nothing if it is missing, since an editor may remove things at any moment. */
    public static List<Path> entries(Path folder) {
        File[] entries = folder.toFile().listFiles();
        return entries == null
                ? List.of()
                : Stream.of(entries).map(File::toPath).sorted().toList();
    }

    private static Stream<Path> walk(Path folder) {
        return entries(folder).stream()
                .filter(entry -> !name(entry).startsWith(".") && !name(entry).startsWith("#"))
                .filter(entry -> !name(entry).endsWith("~"))
                .flatMap(entry -> Files.isDirectory(entry, NOFOLLOW_LINKS) ? walk(entry) : Stream.of(entry));
    }

    public static String name(Path file) {
        return String.valueOf(file.getFileName());
    }
}
