package workshop.cli.launcher;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workshop.cli.course.Course;
import workshop.cli.course.TextFiles;
import workshop.lab.Child;
import workshop.lab.server.Leash;
import workshop.lab.server.Os;

/** This system's launcher, in a tiny checkout. A small program stands in for Maven, and another for the command. */
class LauncherTest {
    private static final String BUILDING = "Building the workshop command";
    private static final String LAUNCHER = Os.WINDOWS ? "workshop.cmd" : "workshop";

    private final Path folder = Leash.temporaryFolder();
    private final Path root = folder.resolve("my workshop (1)");
    private final Path hold = root.resolve("hold");
    private final List<Child> children = new ArrayList<>();

    /** Packs the jars. It waits while the file "hold" exists, and fails if "broken" does. */
    static final class Maven {
        public static void main(String[] args) throws Exception {
            Echo.awaitDeletionOf(Path.of("hold"));
            if (Files.exists(Path.of("broken"))) {
                throw new IOException("a compile error");
            }
            Path lib = Files.createDirectories(Path.of("tools/cli/target/lib"));
            Files.writeString(lib.resolve("library.jar"), "");
            Manifest manifest = new Manifest();
            manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
            manifest.getMainAttributes().put(Attributes.Name.MAIN_CLASS, Echo.class.getName());
            try (JarOutputStream jar =
                    new JarOutputStream(Files.newOutputStream(lib.resolve("workshop.jar")), manifest)) {
                for (Class<?> type : List.of(Echo.class, Build.class, ClassArchive.class)) {
                    String name = type.getName().replace('.', '/') + ".class";
                    jar.putNextEntry(new JarEntry(name));
                    try (InputStream bytes = type.getResourceAsStream("/" + name)) {
                        bytes.transferTo(jar);
                    }
                }
            }
        }
    }

    static final class Echo {
        public static void main(String[] args) throws InterruptedException {
            System.out.println("jar " + System.getProperty("java.class.path"));
            System.out.println(List.of(args) + " in " + System.getProperty("workshop.root"));
            if (args[0].equals("stay")) {
                awaitDeletionOf(Path.of(args[1]));
            }
            System.exit(args[0].equals("fail") ? 1 : 0);
        }

        static void awaitDeletionOf(Path file) throws InterruptedException {
            while (Files.exists(file)) {
                Thread.sleep(20);
            }
        }
    }

    @BeforeEach
    void makeACheckout() throws IOException {
        for (String module : List.of(".", "common", "tools/lab", "tools/view", "tools/audit", "tools/cli")) {
            Files.createDirectories(root.resolve(module + "/src/main").normalize());
            Files.writeString(root.resolve(module + "/pom.xml"), "");
        }
        Path real = Course.find().root();
        String source = "tools/cli/src/main/java/workshop/cli/launcher/Build.java";
        TextFiles.write(root.resolve(source), TextFiles.read(real.resolve(source)));
        Files.copy(real.resolve(LAUNCHER), root.resolve(LAUNCHER)).toFile().setExecutable(true);
        String maven = "java -XX:TieredStopAtLevel=1 ";
        Files.writeString(folder.resolve("mvn.cmd"), "@" + maven + Maven.class.getName() + "\r\n");
        Files.writeString(folder.resolve("mvn"), "#!/bin/sh\nexec " + maven + "'" + Maven.class.getName() + "'\n")
                .toFile()
                .setExecutable(true);
    }

    @AfterEach
    void endTheCommands() {
        children.forEach(Child::close);
    }

    @Test
    void twoFirstCommandsShareOneBuildAndTheNextStartsWithoutOne() throws IOException {
        Files.createFile(hold);
        Child first = types("list").awaitLine(BUILDING);
        Child second = types("hint").awaitLine("Waiting for another command");
        Files.delete(hold);

        assertThat(jarOf(first.awaitSuccess())).isEqualTo(jarOf(second.awaitSuccess()));
        Child third = types("fail", "hi there", "*");
        assertThat(third.awaitExit()).isEqualTo(1);
        assertThat(third.output()).contains("[fail, hi there, *] in " + root);
        assertThat(second.output() + third.output()).doesNotContain(BUILDING);
    }

    @Test
    void anEditOrAMissingJarBringsANewBuildAndARunningCommandKeepsItsJars() throws IOException {
        Path stay = Files.createFile(folder.resolve("stay"));
        Child running = types("stay", stay.toString()).awaitLine("[stay");
        Files.writeString(root.resolve("common/src/main/New.java"), "");

        Child afterEdit = types("list").awaitSuccess();

        assertThat(jarOf(afterEdit)).isNotEqualTo(jarOf(running));
        assertThat(jarOf(running).resolveSibling("library.jar")).exists();

        Files.delete(stay);
        running.awaitSuccess();
        Files.delete(jarOf(afterEdit).resolveSibling("library.jar"));

        assertThat(jarOf(types("list").awaitSuccess()).resolveSibling("library.jar"))
                .exists();
        assertThat(jarOf(running).getParent()).doesNotExist();
    }

    /** A file is in the way of the folder, since permissions do not hold back an administrator. */
    @Test
    void aCheckoutThatCannotBeWrittenIsBuiltOnceInTheCache() throws IOException {
        Files.createFile(root.resolve(".workshop"));

        Child first = types("list").awaitSuccess();

        assertThat(jarOf(first)).startsWith(folder.resolve("cache"));
        assertThat(root.resolve("tools/cli/target")).doesNotExist();
        assertThat(types("list").awaitSuccess().output()).contains("in " + root).doesNotContain(BUILDING);
    }

    @Test
    void aFailedBuildShowsMavensWords() throws IOException {
        Files.createFile(root.resolve("broken"));

        Child command = types("list");

        assertThat(command.awaitExit()).isEqualTo(2);
        assertThat(command.output()).contains("a compile error", "Maven could not build");
    }

    private Child types(String... arguments) {
        List<String> command = new ArrayList<>(List.of(root.resolve(LAUNCHER).toString()));
        command.addAll(List.of(arguments));
        String jdk = System.getProperty("java.home");
        String cache = folder.resolve("cache").toString();
        Map<String, String> environment = Map.of(
                "PATH", String.join(File.pathSeparator, "" + folder, "" + Path.of(jdk, "bin"), System.getenv("PATH")),
                "JAVA_HOME", jdk,
                "CLASSPATH", System.getProperty("java.class.path"),
                "XDG_CACHE_HOME", cache,
                "LOCALAPPDATA", cache);
        children.add(new Child("launcher", command, environment, folder));
        return children.get(children.size() - 1);
    }

    private static Path jarOf(Child command) {
        return Path.of(command.output().replaceFirst("(?s).*?(?m)^jar ([^\n]*).*", "$1"));
    }
}
