package workshop.cli.launcher;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.stream.Stream;

/**
 * Builds the command. The launchers run this file as source, so it uses the JDK alone.
 *
 * <p>Each build gets a new folder of jars, and the file {@code current} is the last to be written. It names that folder,
 * and has the time at which the build began. So no command starts from half a build, or loses its jars while it runs.
 */
public final class Build {
    /** The exit status that tells the launcher to look in the spare folder. */
    private static final int BUILT_IN_SPARE_FOLDER = 3;

    private static final List<String> MODULES =
            List.of("common", "tools/lab", "tools/view", "tools/audit", "tools/cli");

    private final Path root;
    private final Path builds;
    private final Path current;

    private Build(Path root, Path builds) {
        this.root = root;
        this.builds = builds;
        current = builds.resolve("current");
    }

    /** Takes "build" or "is-fresh", the checkout, its folder for builds, and for "build" a spare one. */
    public static void main(String[] args) {
        Path root = Path.of(args[1]);
        Build usual = new Build(root, Path.of(args[2]));
        try {
            if (args[0].equals("is-fresh")) {
                System.exit(usual.isFresh() ? 0 : 1);
            } else if (usual.canWrite()) {
                usual.bringUpToDate(/* inPlace= */ true);
            } else {
                new Build(root, Path.of(args[3])).bringUpToDate(/* inPlace= */ false);
                System.exit(BUILT_IN_SPARE_FOLDER);
            }
        } catch (IOException | UncheckedIOException e) {
            fail("Could not build the workshop command: " + e);
        }
    }

    private boolean canWrite() {
        builds.toFile().mkdirs();
        return Files.isWritable(root) && Files.isDirectory(builds) && Files.isWritable(builds);
    }

    /** The shell launcher asks the same of {@code find}, which is quicker than starting a JVM. */
    private boolean isFresh() {
        try {
            Path lib = builds.resolve(Files.readString(current).strip());
            return isUnchanged(root, lib.resolve("sources.txt")) && isUnchanged(lib, lib.resolve("jars.txt"));
        } catch (IOException | UncheckedIOException somethingIsMissing) {
            return false;
        }
    }

    private boolean isUnchanged(Path folder, Path list) throws IOException {
        FileTime built = Files.getLastModifiedTime(current);
        for (String name : Files.readAllLines(list)) {
            for (Path file : walk(folder.resolve(name))) {
                if (Files.getLastModifiedTime(file).compareTo(built) > 0) {
                    return false;
                }
            }
        }
        return true;
    }

    private void bringUpToDate(boolean inPlace) throws IOException {
        try (FileChannel lock = FileChannel.open(Files.createDirectories(builds).resolve("lock"), CREATE, WRITE)) {
            if (lock.tryLock() == null) {
                System.err.println("Waiting for another command, which is building the workshop ...");
                lock.lock();
            }
            if (!isFresh()) {
                build(inPlace);
            }
        }
    }

    private void build(boolean inPlace) throws IOException {
        System.err.println("Building the workshop command (the first time, Maven downloads its libraries) ...");
        String name = Long.toString(System.currentTimeMillis());
        Path next = Files.writeString(builds.resolve("next"), name + "\n");
        Path project = inPlace ? root : copyOfCheckout(builds.resolve(name + "-source"));
        runMaven(project);

        Path lib = Files.createDirectory(builds.resolve(name));
        List<Path> jars = list(project.resolve("tools/cli/target/lib"));
        for (Path jar : jars) {
            Files.setLastModifiedTime(Files.copy(jar, lib.resolve(jar.getFileName())), Files.getLastModifiedTime(next));
        }
        Stream<String> sources =
                MODULES.stream().flatMap(module -> Stream.of(module + "/pom.xml", module + "/src/main"));
        writeLines(lib.resolve("sources.txt"), Stream.concat(Stream.of("pom.xml"), sources));
        writeLines(lib.resolve("jars.txt"), jars.stream().map(jar -> String.valueOf(jar.getFileName())));
        Files.move(next, current, ATOMIC_MOVE);

        for (Path old : list(builds)) {
            if (!List.of(lib, current, builds.resolve("lock")).contains(old)) {
                deleteUnlessInUse(old);
            }
        }
    }

    /** Lesson 09's profile is off, so that nothing of Spring Boot is downloaded before that lesson. */
    private void runMaven(Path project) throws IOException {
        Path log = builds.resolveSibling("build.log");
        ProcessBuilder maven = new ProcessBuilder(File.separatorChar == '/' ? "mvn" : "mvn.cmd", "-B", "-q", "package");
        maven.command().addAll(List.of("-pl", "tools/cli", "-am", "-P-spring-boot"));
        maven.command().addAll(List.of("-Dmaven.test.skip", "-Dmaven.jar.forceCreation"));
        maven.directory(project.toFile()).redirectErrorStream(true).redirectOutput(log.toFile());
        Process process;
        try {
            process = maven.start();
        } catch (IOException e) {
            fail("Maven 3.8 or newer is needed to build the workshop once. See docs/setup.md.\n" + e.getMessage());
            return;
        }
        process.getOutputStream().close();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(process))); // on Windows, Ctrl-C does not reach it
        if (process.onExit().join().exitValue() != 0) {
            Files.copy(log, System.err);
            fail("Maven could not build the workshop command.");
        }
    }

    private static void stop(Process process) {
        if (process.isAlive()) {
            process.descendants().forEach(ProcessHandle::destroy);
            process.destroy();
        }
    }

    /** Maven writes beside the sources, so a read-only checkout is built from a copy. */
    private Path copyOfCheckout(Path copy) throws IOException {
        for (Path top : list(root)) {
            if (!String.valueOf(top.getFileName()).matches("\\.(?!mvn$).*|target")) {
                for (Path file : walk(top)) {
                    Path name = root.relativize(file);
                    if (Files.isRegularFile(file) && !name.toString().matches(".*\\b(target|node_modules)[/\\\\].*")) {
                        Files.createDirectories(copy.resolve(name).resolveSibling(""));
                        Files.write(copy.resolve(name), Files.readAllBytes(file));
                    }
                }
            }
        }
        return copy;
    }

    /** Windows refuses to delete a jar that is in use. Elsewhere, a running command has the jar in its command line. */
    private static void deleteUnlessInUse(Path old) throws IOException {
        File jar = old.resolve("workshop.jar").toFile();
        String ending = old.getFileName() + "/workshop.jar";
        boolean isRunning = ProcessHandle.allProcesses()
                .anyMatch(process -> process.info().commandLine().orElse("").contains(ending));
        if (!jar.exists() || (!isRunning && jar.delete())) {
            List<Path> files = walk(old);
            for (int i = files.size() - 1; i >= 0; i--) {
                files.get(i).toFile().delete(); // if it fails, the next build tries again
            }
        }
    }

    /** With the line ends that a shell expects, since Git Bash runs the shell launcher on Windows. */
    private static void writeLines(Path file, Stream<String> lines) throws IOException {
        Files.writeString(file, String.join("\n", lines.toList()) + "\n");
    }

    private static List<Path> list(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.toList();
        }
    }

    private static List<Path> walk(Path top) throws IOException {
        try (Stream<Path> files = Files.walk(top)) {
            return files.toList();
        }
    }

    private static void fail(String message) {
        System.err.println(message);
        System.exit(2);
    }
}
