package workshop.cli.launcher;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;

/** Java starts sooner from an archive of the classes that every command loads. It ignores one that it cannot use. */
public final class ClassArchive {
    private ClassArchive() {}

    /** Takes the checkout and the folder of jars. If this Java makes no archive, an empty one prevents a second try. */
    public static void main(String[] args) throws IOException, InterruptedException {
        Path lib = Path.of(args[1]);
        Path draft =
                Files.write(lib.resolve("classes." + ProcessHandle.current().pid()), new byte[0]);
        new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-XX:ArchiveClassesAtExit=" + draft,
                        "-Dworkshop.root=" + args[0],
                        "-jar",
                        lib.resolve("workshop.jar").toString(),
                        "run",
                        "01",
                        "-h")
                .redirectErrorStream(true)
                .redirectOutput(Redirect.DISCARD)
                .start()
                .waitFor();
        draft.toFile().setWritable(true); // Java makes it read-only, and Windows then refuses to delete it
        Files.move(draft, lib.resolve("classes.jsa"), ATOMIC_MOVE);
    }
}
