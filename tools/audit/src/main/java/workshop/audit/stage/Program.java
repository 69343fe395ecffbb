package workshop.audit.stage;

import java.net.Socket;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import workshop.lab.Child;
import workshop.lab.server.LabException;
import workshop.lab.server.Os;
import workshop.lab.server.Shutdown;

/** One start of a command of the user's, in the user's folder. Its input is empty. */
public final class Program {
    private static final int LAST_LINES = 12;
    private static final Set<Family> running = ConcurrentHashMap.newKeySet();

    static {
        Shutdown.add(() -> running.forEach(Family::killStrays));
    }

    private final Family family = new Family();
    private final Child child;

    Program(List<String> command, Map<String, String> environment) {
        Map<String, String> marked = new HashMap<>(environment);
        marked.put(Family.VARIABLE, family.mark);
        running.add(family);
        try {
            child = new Child("program", command, marked, Path.of("").toAbsolutePath());
        } catch (LabException e) { // Windows says so at once. Elsewhere, a shell's exit status does.
            throw new CouldNotTell(couldNotStart(command), List.of(String.valueOf(e.getMessage())));
        }
    }

    public static String couldNotStart(List<String> command) {
        String shell = Os.WINDOWS ? "cmd /c" : "sh -c";
        return "The program could not be started."
                + (command.get(0).contains(" ")
                        ? " Put no quotes around the whole command, or start it with " + shell + "."
                        : "");
    }

    public boolean isAlive() {
        return child.isAlive();
    }

    /** Only for a program that has ended. */
    public int exitStatus() {
        kill(); // what it left running may hold its output open
        return child.awaitExit();
    }

    public boolean hasFailed() {
        return !isAlive() && exitStatus() != 0;
    }

    public List<String> lines() {
        return child.lines();
    }

    boolean outputIsWhole() {
        return child.outputIsWhole();
    }

    public boolean hasPrinted(String text) {
        return child.count(text) > 0;
    }

    public List<String> lastLines() {
        List<String> lines = lines();
        return lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size());
    }

    /** As by {@code kill -9}, with all that it has started. */
    public void kill() {
        if (running.contains(family)) {
            child.close();
            family.killStrays();
            running.remove(family);
        }
    }

    /** The quick first half of {@link #kill}. The rest of its process group follows by itself. */
    void stopAtOnce() {
        child.handle().destroyForcibly();
    }

    boolean owns(Socket accepted) {
        return isAlive() && family.owns(accepted, child.handle());
    }
}
