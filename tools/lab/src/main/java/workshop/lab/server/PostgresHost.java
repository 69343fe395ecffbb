package workshop.lab.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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

    /** A server that is not started yet, with its data below that folder. If there is none, it is made. */
    static PostgresHost create(Path folder, int port, Postgres.Login login) throws IOException {
        Path programs = Installation.postgresPrograms();
        Path data = folder.resolve("data");
        PostgresHost host = new PostgresHost(
                on(
                        data,
                        programs.resolve("postgres"),
                        "--port=" + port,
                        "--listen_addresses=" + Ports.HOST,
                        "--unix_socket_directories=",
                        "--dynamic_shared_memory_type=mmap"), // in the data folder, so it is deleted with it
                folder);
        if (!Files.exists(data)) {
            // Under another name until it is whole, in case this is interrupted.
            Path fresh = Files.createTempDirectory(folder, "new-");
            host.initialise(programs, fresh, login);
            Files.move(fresh, data);
        }
        // Its port is free and the folder is ours, so no server runs. After a kill, the id in this file may still be in
        // use, and PostgreSQL would refuse to start.
        Files.deleteIfExists(data.resolve("postmaster.pid"));
        return host;
    }

    private void initialise(Path programs, Path fresh, Postgres.Login login) throws IOException {
        Path secrets = Leash.temporaryFolder();
        Path password = Files.writeString(secrets.resolve("password"), login.password());
        if (Installation.isRoot()) {
            UserPrincipal nobody =
                    fresh.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody");
            for (Path each : List.of(fresh, secrets, password)) {
                Files.setOwner(each, nobody);
            }
        }
        boolean kept = login.equals(Postgres.KEPT);
        List<String> initdb = on(
                fresh,
                programs.resolve("initdb"),
                "--username=" + login.user(),
                "--pwfile=" + password,
                "--auth=scram-sha-256",
                "--encoding=UTF8");
        if (!kept) {
            initdb.add("--no-sync");
        }
        run(initdb);
        if (kept) { // a database with the user's name, as the image makes it
            List<String> line = on(fresh, programs.resolve("postgres"), "--single", "postgres");
            line.addAll(0, List.of("/bin/sh", "-c", "echo \"$0\" | \"$@\"", "CREATE DATABASE " + login.user()));
            run(line);
        }
    }

    /**
     * The command line of a program that works on a data folder. PostgreSQL refuses to run as root, and another user may
     * not pass through the folders above the data. So root enters the folder first, and Linux gives it a second name.
     */
    private static List<String> on(Path data, Path program, String... arguments) {
        List<String> line = new ArrayList<>();
        if (Installation.isRoot()) {
            line.addAll(List.of("/bin/sh", "-c", "cd \"$0\" && PGDATA=/proc/self/cwd exec \"$@\"", data.toString()));
            line.addAll(List.of("setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups"));
        } else {
            line.addAll(List.of("/bin/sh", "-c", "PGDATA=\"$0\" exec \"$@\"", data.toString()));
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
