package workshop.lab.server;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Two servers on one data folder lose messages. The system frees this lock when the JVM ends, however it ends. */
public final class DataLock {
    /** Without this reference, the garbage collector could close a file, and so free its lock. */
    private static final List<FileChannel> held = new CopyOnWriteArrayList<>();

    private DataLock() {}

    /** Throws if another JVM has the folder. */
    public static void take(Path folder) {
        try {
            FileChannel file = FileChannel.open(Files.createDirectories(folder).resolve("up.lock"), CREATE, WRITE);
            if (file.tryLock() == null) {
                file.close();
                throw new LabException("Another " + Os.LAUNCHER + " up is running on the data in " + folder
                        + ".\nNext: use that one, or press q in its terminal and wait until it has stopped");
            }
            held.add(file);
        } catch (IOException e) {
            throw new LabException(
                    "Cannot write to " + folder + ": " + e + "\nNext: make it writable, or free some disk space", e);
        }
    }
}
