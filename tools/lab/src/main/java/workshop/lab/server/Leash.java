package workshop.lab.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import workshop.lab.server.windows.SweptFolders;

/**
 * Ties processes and folders to the life of this JVM, even through {@code kill -9}. A small shell waits on a pipe from
 * the JVM; the kernel closes that pipe however the JVM ends.
 */
public final class Leash {
    private static final boolean HAS_SHELL = !Os.WINDOWS;
    /** Put in front of a command, this makes it the leader of a new process group. It keeps its process id. */
    private static final List<String> NEW_GROUP = newGroup();
    /** The shells that delete the folders. Without this reference, the garbage collector could close their pipes. */
    private static final List<Process> folderDeleters = new CopyOnWriteArrayList<>();

    private Leash() {}

    /** The process keeps the command's own id. It ignores the terminal's Ctrl-C, so that the JVM ends things in order. */
    public static ProcessBuilder command(List<String> command) {
        return leashed(command, "kill -9 $$");
    }

    /** The same, and its children are killed with it. That takes two steps, so a kill of this JVM's group must spare it. */
    static ProcessBuilder commandThatForks(List<String> command) {
        return inNewGroup(leashed(command, "kill -STOP $$ && kill -9 $(pgrep -P $$) $$"));
    }

    /** The same, in a process group of its own. All of the group is killed when its input is closed, or this JVM ends. */
    static ProcessBuilder group(List<String> command) {
        return makesGroups() ? inNewGroup(leashed(command, "kill -9 -$$")) : command(command);
    }

    private static ProcessBuilder inNewGroup(ProcessBuilder builder) {
        builder.command().addAll(0, NEW_GROUP);
        return builder;
    }

    /** False on Windows. */
    static boolean makesGroups() {
        return !NEW_GROUP.isEmpty();
    }

    /** Linux has setsid. macOS has not, but it has Perl. */
    private static List<String> newGroup() {
        return tool("setsid")
                .map(List::of)
                .or(() -> tool("perl").map(perl -> List.of(perl, "-e", "setpgrp; exec @ARGV")))
                .orElse(List.of());
    }

    private static Optional<String> tool(String name) {
        return Stream.of("/usr/bin", "/bin", "/usr/local/bin", "/run/current-system/sw/bin")
                .map(folder -> folder + "/" + name)
                .filter(file -> HAS_SHELL && Files.isExecutable(Path.of(file)))
                .findFirst();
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
            if (!HAS_SHELL) {
                return SweptFolders.create();
            }
            Path folder = Files.createTempDirectory("rabbitmq-workshop-");
            // Outside this JVM's group and no descendant of it, so it outlives a kill of the whole tree.
            List<String> line = new ArrayList<>(NEW_GROUP);
            line.addAll(List.of("/bin/sh", "-c", """
                    trap '' INT HUP TERM
                    exec 3<&0
                    ( (read -r _ <&3; command -p sleep 1; command -p rm -rf "$0") & )
                    read -r _""", folder.toString()));
            folderDeleters.add(new ProcessBuilder(line)
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start());
            return folder;
        } catch (IOException e) {
            throw LabException.explaining(e, "Could not make a temporary folder", Disk.ADVICE);
        }
    }
}
