package workshop.lab.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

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
final class ProcessHost implements Host {
    private final List<String> command;
    private final Map<String, String> environment;
    private final Path folder;
    private volatile @Nullable Process process;

    ProcessHost(List<String> command, Map<String, String> environment, Path folder) {
        this.command = command;
        this.environment = environment;
        this.folder = folder;
        Shutdown.add(() -> Optional.ofNullable(process)
                .ifPresent(last -> last.destroyForcibly().onExit().join()));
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
    public void end(boolean politely) {
        Process current = Objects.requireNonNull(process);
        if (politely) {
            current.toHandle().destroy(); // Process.destroy would also close the leash's pipe, which kills
            current.onExit().completeOnTimeout(current, 30, SECONDS).join();
        }
        current.destroyForcibly().onExit().join();
    }

    @Override
    public void setFrozen(boolean frozen) {
        long pid = Objects.requireNonNull(process).pid();
        Command.run(new ProcessBuilder("/bin/sh", "-c", (frozen ? "kill -STOP " : "kill -CONT ") + pid));
    }

    @Override
    public void setPartitioned(boolean partitioned) {
        throw new LabException("A network partition needs the containers back end. Tag the test \"containers\".");
    }

    @Override
    public String run(List<String> tool) {
        return Command.run(prepare(tool));
    }

    @Override
    public String log() {
        try {
            return new String(Files.readAllBytes(logFile()), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path logFile() {
        return folder.resolve("output.log");
    }

    private ProcessBuilder prepare(List<String> line) {
        ProcessBuilder builder = Leash.command(line).directory(folder.toFile());
        // Settings that the user has for a broker of their own must not reach ours.
        builder.environment().keySet().removeIf(name -> name.startsWith("RABBITMQ_") || name.startsWith("ERL_"));
        builder.environment().putAll(environment);
        return builder;
    }
}
