package workshop.lab.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** On a disk that is nearly full, RabbitMQ starts and then blocks every publisher. That would look like a wrong answer. */
final class Disk {
    static final String ADVICE = "free some space. Private servers write to Java's temporary folder, which"
            + " JAVA_TOOL_OPTIONS=-Djava.io.tmpdir=FOLDER moves";
    /** RabbitMQ's own limit is 50. */
    private static final long MEGABYTES_NEEDED = 100;

    private Disk() {}

    static void requireSpace(Path folder) {
        requireSpace(folder, ADVICE);
    }

    static void requireSpace(Path folder, String advice) {
        try {
            long free = Files.getFileStore(folder).getUsableSpace() / 1_000_000;
            if (free < MEGABYTES_NEEDED) {
                throw new LabException("The disk is full: " + folder + " has " + free
                        + " MB left, and the servers need " + MEGABYTES_NEEDED + ".\nNext: " + advice);
            }
        } catch (IOException unknown) {
            // Some file systems do not tell. The server's own log then has the cause.
        }
    }
}
