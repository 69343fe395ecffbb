package workshop.lab.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import workshop.lab.server.windows.CtrlC;
import workshop.lab.server.windows.Job;

/**
 * A process and all that it starts. They share a process group, which also holds those whose parent has exited. Only a
 * process that has left the group and lost its parent too is out of reach. On Windows, a job object takes the place of
 * the group.
 */
public final class ProcessTree {
    private static final @Nullable CtrlC keyboard = Os.WINDOWS ? new CtrlC() : null;

    private final @Nullable Job job = Os.WINDOWS ? new Job() : null;
    private final Process root;

    public ProcessTree(List<String> command, Map<String, String> environment, Path folder) {
        ProcessBuilder builder = Leash.group(command).directory(folder.toFile());
        if (Os.WINDOWS) { // there, "PATH" must replace "Path"
            environment.keySet().forEach(name -> builder.environment().keySet().removeIf(name::equalsIgnoreCase));
        }
        builder.environment().putAll(environment);
        try {
            root = Os.start(builder);
            if (job != null) {
                job.add(root.toHandle());
                root.descendants().forEach(job::add);
                root.getOutputStream().close(); // an empty input, as the leash gives it elsewhere
            }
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

    /** Asks the first to stop: with Ctrl-C on Windows, and elsewhere with SIGTERM, which a JVM treats the same. */
    public void askToStop() {
        if (keyboard == null) {
            root.toHandle().destroy();
        } else if (root.isAlive()) {
            keyboard.press(root.toHandle());
        }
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
        if (job != null) {
            job.kill();
        }
        try {
            root.getOutputStream().close();
        } catch (IOException alreadyClosed) {
            // the leash has seen the end of its input all the same
        }
    }
}
