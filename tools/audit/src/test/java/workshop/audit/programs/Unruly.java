package workshop.audit.programs;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import workshop.lab.Child;
import workshop.lab.server.Os;

/** Programs that never get as far as a message. The first argument says which, and the second names a file of process ids. */
public final class Unruly {
    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "reads" -> System.in.readAllBytes();
            case "sleeps" -> {
                writeOwnId(args[1]);
                System.out.println("asleep");
                Thread.sleep(600_000);
            }
            case "starts-a-daemon" -> {
                start(!Os.WINDOWS && Files.exists(Path.of("/usr/bin/setsid")), "sleeps", args[1]);
                System.out.println("started");
            }
            case "forks" -> {
                writeOwnId(args[1]);
                start(/* inNewSession= */ false, "sleeps", args[1]);
                start(/* inNewSession= */ false, "starts-a-daemon", args[1]).waitFor();
                URI broker = URI.create(System.getenv("RABBITMQ_URL"));
                try (Socket socket = new Socket(broker.getHost(), broker.getPort())) {
                    socket.getOutputStream()
                            .write(new byte[] {0x16, 3, 1, 0, 1, 0}); // TLS, at which the audit gives up
                    flood();
                }
            }
            default -> flood();
        }
    }

    private static void flood() {
        while (!System.out.checkError()) {
            System.out.print("y\n".repeat(1_000));
        }
    }

    private static void writeOwnId(String file) throws IOException {
        Files.writeString(Path.of(file), ProcessHandle.current().pid() + "\n", CREATE, APPEND);
    }

    /** Returns when the new process has printed something, or has ended. */
    private static Process start(boolean inNewSession, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(inNewSession ? List.of("setsid") : List.of());
        command.addAll(Child.javaCommand(Unruly.class, List.of(), List.of(arguments)));
        Process process = Os.start(new ProcessBuilder(command));
        process.getInputStream().read();
        return process;
    }
}
