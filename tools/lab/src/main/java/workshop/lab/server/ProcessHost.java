package workshop.lab.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A server as a child process. */
class ProcessHost implements Host {
    private final List<String> command;
    private final Map<String, String> environment;
    private final Path folder;
    private volatile @Nullable Process process;

    ProcessHost(List<String> command, Map<String, String> environment, Path folder) {
        this.command = command;
        this.environment = environment;
        this.folder = folder;
        Shutdown.add(this::kill);
    }

    @Override
    public void launch() {
        try {
            process = prepare(command).redirectOutput(logFile().toFile()).start();
        } catch (IOException e) {
            throw new LabException("Could not start " + command.get(0) + ": " + e.getMessage(), e);
        }
    }

    @Override
    public boolean isAlive() {
        Process current = process;
        return current != null && current.isAlive();
    }

    @Override
    public void end(boolean cleanly) {
        Process current = Objects.requireNonNull(process);
        if (cleanly) {
            askToStop();
            current.onExit().completeOnTimeout(current, 30, SECONDS).join();
        }
        kill();
    }

    void askToStop() {
        handle().destroy(); // Process.destroy would also close the leash's pipe, which kills
    }

    void kill() {
        Optional.ofNullable(process)
                .ifPresent(last -> last.destroyForcibly().onExit().join());
    }

    @Override
    public void setFrozen(boolean frozen) {
        signal(frozen ? "STOP" : "CONT", List.of(handle()));
    }

    @Override
    public void setPartitioned(boolean partitioned) {
        throw new LabException("A network partition needs the containers back end. Mark the test @NeedsDocker.");
    }

    @Override
    public String run(List<String> tool) {
        return Command.run(prepare(tool));
    }

    @Override
    public void requireDiskSpace() {
        Disk.requireSpace(folder);
    }

    @Override
    public String log() {
        try {
            return new String(Files.readAllBytes(logFile()), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    ProcessHandle handle() {
        return Objects.requireNonNull(process).toHandle();
    }

    /** Passes over a process that has just ended. */
    static void signal(String name, List<ProcessHandle> processes) {
        String ids = processes.stream().map(each -> Long.toString(each.pid())).collect(joining(" "));
        Command.run(new ProcessBuilder("/bin/sh", "-c", "kill -" + name + " " + ids + " || true"));
    }

    ProcessBuilder leash(List<String> line) {
        return Leash.command(line);
    }

    private Path logFile() {
        return folder.resolve("output.log");
    }

    private ProcessBuilder prepare(List<String> line) {
        ProcessBuilder builder = leash(line).directory(folder.toFile());
        // Settings that the user has for a server of their own must not reach ours.
        builder.environment().keySet().removeIf(name -> name.matches("(RABBITMQ_|ERL_|PG).*"));
        builder.environment().putAll(environment);
        return builder;
    }
}
