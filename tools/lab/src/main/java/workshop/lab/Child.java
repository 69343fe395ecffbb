package workshop.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import workshop.lab.server.Leash;

/** A main running in its own JVM, so that it can really be killed. Its stdout and stderr are read as one. */
public final class Child implements AutoCloseable {
    private final List<String> lines = new ArrayList<>();
    private final String label;
    private final Process process;
    private final Thread reader;

    Child(String label, Class<?> main, List<String> arguments, Map<String, String> settings, Path folder) {
        this.label = label;
        List<String> command = javaCommand(classPathOf(main));
        settings.forEach((key, value) -> {
            if (key.startsWith("-")) {
                command.add(value.isEmpty() ? key : key + "=" + value);
            }
        });
        command.add(main.getName());
        command.addAll(arguments);
        ProcessBuilder builder = Leash.command(command).directory(folder.toFile());
        builder.environment().putAll(settings);
        builder.environment().keySet().removeIf(key -> key.startsWith("-"));
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        reader = new Thread(this::read, label + "-output");
        reader.setDaemon(true);
        reader.start();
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
                classPath));
    }

    public synchronized List<String> lines() {
        return List.copyOf(lines);
    }

    public String output() {
        return String.join("\n", lines());
    }

    /** How many lines so far contain the text. */
    public synchronized long count(String text) {
        return lines.stream().filter(line -> line.contains(text)).count();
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

    /** Asks it to stop and waits. The signal is SIGTERM, which a JVM treats just like Ctrl-C. */
    public void ctrlC() {
        process.toHandle().destroy();
        awaitExit();
    }

    /** A crash: {@code kill -9}. All that it printed before is in {@link #lines()} afterwards. */
    public void kill() {
        process.toHandle().destroyForcibly();
        awaitExit();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    private static boolean await(Callable<Boolean> condition) {
        return Wait.upTo(Duration.ofMinutes(1), condition);
    }

    private void read() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String line; (line = output.readLine()) != null; ) {
                Narration.echo(label, line);
                synchronized (this) {
                    lines.add(line);
                }
            }
        } catch (IOException closed) {
            // close() ended the process and its pipe
        }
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
