package workshop.lab.server;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Ties processes and folders to the life of this JVM, even through {@code kill -9}. A small shell waits on a pipe from
 * the JVM; the kernel closes that pipe however the JVM ends.
 */
public final class Leash {
    private static final boolean HAS_SHELL = File.separatorChar == '/';
    /** The shells that delete the folders. Without this reference, the garbage collector could close their pipes. */
    private static final List<Process> folderDeleters = new CopyOnWriteArrayList<>();

    private Leash() {}

    /** The process keeps the command's own id. It ignores the terminal's Ctrl-C, so that the JVM ends things in order. */
    public static ProcessBuilder command(List<String> command) {
        return leashed(command, "kill -9 $$");
    }

    /** The same, and the children of the process are killed with it. */
    static ProcessBuilder commandThatForks(List<String> command) {
        return leashed(command, "kill -STOP $$ && kill -9 $(pgrep -P $$) $$");
    }

    private static ProcessBuilder leashed(List<String> command, String whenTheJvmEnds) {
        List<String> line = new ArrayList<>();
        if (HAS_SHELL) {
            // The waiting shell is started by a second one, so that it is no child of the process.
            line.addAll(List.of("/bin/sh", "-c", """
                    trap '' INT HUP
                    exec 3<&0
                    ( (trap '' TERM; read -r _ <&3; %s) >/dev/null 2>&1 & )
                    exec "$@" </dev/null 3<&-""".formatted(whenTheJvmEnds), "leash"));
        }
        line.addAll(command);
        return new ProcessBuilder(line).redirectErrorStream(true);
    }

    /** A new folder, deleted just after this JVM ends. */
    public static Path temporaryFolder() {
        try {
            Path folder = Files.createTempDirectory("rabbitmq-workshop-");
            if (HAS_SHELL) {
                String script = "trap '' INT HUP TERM; read -r _; command -p sleep 1; command -p rm -rf \"$0\"";
                folderDeleters.add(new ProcessBuilder("/bin/sh", "-c", script, folder.toString())
                        .redirectErrorStream(true)
                        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                        .start());
            }
            return folder;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
