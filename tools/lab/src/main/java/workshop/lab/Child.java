package workshop.lab;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import workshop.lab.server.Leash;
import workshop.lab.server.Os;
import workshop.lab.server.ProcessTree;

/**
 * A program under test: any command line, run so that it can really be killed. Its stdout and stderr are read as one.
 * Whatever it starts ends when it ends, and when this JVM does.
 */
public final class Child implements AutoCloseable {
    /** A longer one goes in a file, since cmd.exe takes no more than 8,191 characters. */
    private static final int LONGEST_CLASS_PATH = 6_000;

    private static final Map<String, String> argumentFiles = new ConcurrentHashMap<>();

    private final Output output = new Output();
    private final String label;
    private final ProcessTree tree;
    private final Process process;
    private final Thread reader;

    /** Starts the command in that folder, with these environment variables on top of this JVM's. */
    public Child(String label, List<String> command, Map<String, String> environment, Path folder) {
        this.label = label;
        tree = new ProcessTree(command, environment, folder);
        process = tree.root();
        reader = new Thread(
                () -> output.read(process.inputReader(UTF_8), line -> Narration.echo(label, line)), label + "-output");
        reader.setDaemon(true);
        reader.start();
    }

    /** The command line that runs a main in a JVM of its own. */
    public static List<String> javaCommand(Class<?> main, List<String> jvmOptions, List<String> arguments) {
        List<String> command = javaCommand(classPathOf(main));
        command.addAll(jvmOptions);
        List<String> call =
                Stream.concat(Stream.of(main.getName()), arguments.stream()).toList();
        boolean arrivesWhole = US_ASCII.newEncoder().canEncode(String.join("", call));
        command.addAll(arrivesWhole ? call : EncodedArguments.of(call));
        return command;
    }

    /** The start of a command line for a JVM like this one, which starts quickly and prints UTF-8. */
    public static List<String> javaCommand(String classPath) {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        return new ArrayList<>(List.of(
                java,
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "--enable-native-access=ALL-UNNAMED",
                "-Dfile.encoding=UTF-8",
                "-Dstdout.encoding=UTF-8",
                "-Dstderr.encoding=UTF-8",
                "-cp",
                Os.WINDOWS && classPath.length() > LONGEST_CLASS_PATH
                        ? argumentFiles.computeIfAbsent(classPath, Child::argumentFile)
                        : classPath));
    }

    private static String argumentFile(String word) {
        try {
            String quoted = '"' + word.replace("\\", "\\\\") + '"';
            Path file = Leash.temporaryFolder().resolve("class-path");
            return "@" + Files.write(file, quoted.getBytes(System.getProperty("native.encoding")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What it has printed. Of a flood, the newest 16 million characters; of a line, the first 100,000. */
    public List<String> lines() {
        return output.lines();
    }

    /** Whether {@link #lines()} has all of it. */
    public boolean outputIsWhole() {
        return output.isWhole();
    }

    public String output() {
        return String.join("\n", lines());
    }

    /** How many lines so far contain the text. */
    public long count(String text) {
        return output.count(text);
    }

    /** Waits for a line that contains the text. */
    public Child awaitLine(String text) {
        return awaitLines(text, 1);
    }

    public Child awaitLines(String text, int times) {
        await(() -> count(text) >= times || !reader.isAlive());
        if (count(text) < times) {
            throw new AssertionError(label + " did not print \"" + text + "\""
                    + (times > 1 ? " " + times + " times" : "") + ". It printed:\n" + output());
        }
        return this;
    }

    /** Waits for it to end, and returns its exit status. */
    public int awaitExit() {
        if (!await(() -> !process.isAlive() && !reader.isAlive())) {
            throw new AssertionError(label + " did not end. It printed:\n" + output());
        }
        return process.exitValue();
    }

    public Child awaitSuccess() {
        if (awaitExit() != 0) {
            throw new AssertionError(label + " failed. It printed:\n" + output());
        }
        return this;
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** The command's own process, without those that it has started. */
    public ProcessHandle handle() {
        return process.toHandle();
    }

    /** Asks it to stop, so that its shutdown hooks run, and waits. Its exit status then depends on the system. */
    public void ctrlC() {
        tree.askToStop();
        awaitExit();
    }

    /** A crash: {@code kill -9} for it and all that it has started. What it printed is in {@link #lines()} afterwards. */
    public void kill() {
        tree.kill();
        awaitExit();
    }

    @Override
    public void close() {
        tree.kill();
    }

    private static boolean await(Callable<Boolean> condition) {
        return Wait.upTo(Duration.ofMinutes(1), condition);
    }

    /** Under ./workshop, a lesson's classes are in a loader of their own. */
    private static String classPathOf(Class<?> main) {
        List<String> entries = new ArrayList<>();
        if (main.getClassLoader() instanceof URLClassLoader loader) {
            for (URL url : loader.getURLs()) {
                entries.add(Path.of(URI.create(url.toString())).toString());
            }
        }
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            entries.add(new File(entry).getAbsolutePath());
        }
        return String.join(File.pathSeparator, entries);
    }
}
