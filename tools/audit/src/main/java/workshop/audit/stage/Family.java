package workshop.audit.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import workshop.lab.server.Command;
import workshop.lab.server.LabException;
import workshop.lab.server.Os;
import workshop.lab.server.windows.TcpTable;

/**
 * The processes that one command has started. Each inherits a mark in its environment, by which Linux finds even a daemon
 * that has left its parent and its process group.
 */
final class Family {
    static final String VARIABLE = "WORKSHOP_AUDIT_RUN";
    private static final boolean HAS_PROC = !Os.WINDOWS && Files.exists(Path.of("/proc/net/tcp"));

    final String mark = UUID.randomUUID().toString();

    /** Kills those that carry the mark. It looks again, since one may have forked meanwhile. */
    void killStrays() {
        for (int round = 0; round < 100; round++) {
            List<ProcessHandle> strays = marked();
            if (strays.isEmpty()) {
                return;
            }
            strays.forEach(ProcessHandle::destroyForcibly);
        }
    }

    /** Whether one of them is the client of a connection that we have accepted. */
    boolean owns(Socket accepted, ProcessHandle root) {
        List<ProcessHandle> members =
                Stream.concat(Stream.of(root), root.descendants()).toList();
        if (Os.WINDOWS) {
            Set<Long> owners = TcpTable.owners(accepted.getPort(), accepted.getLocalPort());
            return members.stream().map(ProcessHandle::pid).anyMatch(owners::contains);
        }
        if (!HAS_PROC) {
            return lsofFinds(accepted.getPort(), members);
        }
        String ports = ".*:%04X \\w+:%04X .*".formatted(accepted.getPort(), accepted.getLocalPort());
        Set<String> sockets = Stream.of("/proc/net/tcp", "/proc/net/tcp6")
                .flatMap(table -> read(Path.of(table)).lines())
                .filter(line -> line.matches(ports))
                .map(line -> "socket:[" + line.strip().split(" +", -1)[9] + "]")
                .collect(toSet());
        return members.stream().anyMatch(member -> holds(member, sockets));
    }

    private List<ProcessHandle> marked() {
        if (!HAS_PROC) {
            return List.of();
        }
        try (Stream<Path> entries = Files.list(Path.of("/proc"))) {
            return entries.filter(entry -> entry.getFileName().toString().matches("\\d+"))
                    .filter(entry -> read(entry.resolve("environ")).contains(VARIABLE + "=" + mark))
                    .flatMap(entry ->
                            ProcessHandle.of(Long.parseLong(entry.getFileName().toString())).stream())
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static boolean holds(ProcessHandle process, Set<String> sockets) {
        try (Stream<Path> files = Files.list(Path.of("/proc/" + process.pid() + "/fd"))) {
            return files.map(Family::target).anyMatch(sockets::contains);
        } catch (IOException | UncheckedIOException hasEnded) {
            return false;
        }
    }

    private static boolean lsofFinds(int port, List<ProcessHandle> members) {
        String ids = members.stream().map(each -> Long.toString(each.pid())).collect(joining(","));
        try {
            return !Command.run(new ProcessBuilder("lsof", "-t", "-a", "-p", ids, "-iTCP:" + port))
                    .isBlank();
        } catch (LabException noMatch) {
            return false;
        }
    }

    private static String target(Path link) {
        try {
            return Files.readSymbolicLink(link).toString();
        } catch (IOException closed) {
            return "";
        }
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), ISO_8859_1);
        } catch (IOException goneOrNotOurs) {
            return "";
        }
    }
}
