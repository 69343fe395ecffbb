package workshop.lab.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import workshop.lab.Wait;

/** PostgreSQL as a child process. It forks a process for each connection, and a fault must reach all of them. */
final class PostgresHost extends ProcessHost {
    private static final Map<String, String> ENVIRONMENT = Map.of("LC_ALL", "C");

    private final Path data;

    private PostgresHost(List<String> command, Path folder) {
        super(command, ENVIRONMENT, folder);
        data = folder.resolve("data");
    }

    /** Makes an empty data folder, for a server that is not started yet. */
    static PostgresHost create(int port) throws IOException {
        Path programs = Installation.postgresPrograms();
        Path folder = Leash.temporaryFolder();
        Path data = Files.createDirectory(folder.resolve("data"));
        Path password = Files.writeString(folder.resolve("password"), Postgres.PASSWORD);
        if (Installation.isRoot()) {
            UserPrincipal nobody =
                    folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody");
            Files.setOwner(data, nobody);
            Files.setOwner(password, nobody);
            Files.setPosixFilePermissions(password, PosixFilePermissions.fromString("r--------"));
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x"));
        }
        PostgresHost host = new PostgresHost(
                unprivileged(
                        programs.resolve("postgres"),
                        "-D" + data,
                        "--port=" + port,
                        "--listen_addresses=" + Ports.HOST,
                        "--unix_socket_directories=",
                        "--dynamic_shared_memory_type=mmap"), // in the data folder, so it is deleted with it
                folder);
        host.run(unprivileged(
                programs.resolve("initdb"),
                "--pgdata=" + data,
                "--username=" + Postgres.USER,
                "--pwfile=" + password,
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--no-sync"));
        return host;
    }

    /** PostgreSQL refuses to run as root. */
    private static List<String> unprivileged(Path program, String... arguments) {
        List<String> line = new ArrayList<>();
        if (Installation.isRoot()) {
            line.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
        }
        line.add(program.toString());
        line.addAll(List.of(arguments));
        return line;
    }

    @Override
    ProcessBuilder leash(List<String> line) {
        return Leash.commandThatForks(line);
    }

    @Override
    void askToStop() {
        signal("INT", List.of(handle())); // after SIGTERM it would wait for every client to leave
    }

    @Override
    void kill() {
        List<ProcessHandle> children = List.of();
        if (isAlive()) {
            signal("STOP", List.of(handle())); // so that it forks no more
            children = handle().children().toList();
        }
        super.kill();
        children.forEach(ProcessHandle::destroyForcibly);
        for (ProcessHandle child : children) {
            // A process that has ended has no command, even while it waits to be reaped.
            Wait.upTo(Duration.ofSeconds(30), () -> child.info().command().isEmpty());
        }
    }

    @Override
    public void setFrozen(boolean frozen) {
        super.setFrozen(frozen);
        signal(frozen ? "STOP" : "CONT", handle().children().toList());
    }

    /** The server's System V segment would outlive a kill. Removed now, it lasts just as long as its processes. */
    void freeSharedMemoryOnExit() {
        String script = "sed -n 7p \"$0\" | { read -r key id && ipcrm -m \"$id\"; } || true";
        run(List.of("/bin/sh", "-c", script, data.resolve("postmaster.pid").toString()));
    }
}
