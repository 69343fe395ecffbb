package workshop.lab.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A process and all that it starts. They share a process group, which also holds those whose parent has exited. Only a
 * process that has left the group and lost its parent too is out of reach. Windows has no groups, so there the parent
 * must be alive.
 */
public final class ProcessTree {
    private final Process root;

    public ProcessTree(List<String> command, Map<String, String> environment, Path folder) {
        ProcessBuilder builder = Leash.group(command).directory(folder.toFile());
        builder.environment().putAll(environment);
        try {
            root = builder.start();
        } catch (IOException e) {
            throw new LabException("Could not start " + command.get(0) + ": " + e.getMessage(), e);
        }
        root.onExit().thenRun(this::killGroup).exceptionally(never -> null);
        if (!Leash.makesGroups()) {
            Shutdown.add(this::kill);
        }
    }

    public Process root() {
        return root;
    }

    /** Kills them all, and waits until the first has ended. */
    public void kill() {
        List<ProcessHandle> descendants = root.isAlive() ? root.descendants().toList() : List.of();
        killGroup();
        if (Leash.makesGroups()) {
            // One signal for all, so that no script sees its child die and starts another.
            root.onExit().completeOnTimeout(root, 5, SECONDS).join();
        }
        root.toHandle().destroyForcibly();
        descendants.forEach(ProcessHandle::destroyForcibly);
        root.onExit().join();
    }

    private void killGroup() {
        try {
            root.getOutputStream().close();
        } catch (IOException alreadyClosed) {
            // the leash has seen the end of its input all the same
        }
    }
}
