package workshop.cli.judge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import workshop.cli.judge.Verdict.Kind;
import workshop.lab.Child;
import workshop.lab.Life;
import workshop.lab.server.Shutdown;

/** Runs checks in a second JVM that stays up, so that an answer can loop or exit without harming the command. */
final class Checker {
    private static final String EXITED =
            Kind.CRASHED + "	It ended the JVM, as System.exit does. Return or throw instead.";
    private static final String STOPPED = Kind.COULD_NOT_RUN + "	The check was stopped before its end.";
    /** Before a check has run this long, waiting for it is quicker than starting new servers. */
    private static final long STUCK_AFTER_NANOS = SECONDS.toNanos(5);

    private static final int LINES_KEPT = 10;

    private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();
    private final Deque<String> printed = new ArrayDeque<>();
    private final Process process;
    /** After each verdict, the JVM sends a second reply: whether the answer left anything running. */
    private boolean secondReplyUnread;

    private boolean clean = true;

    private volatile boolean serversHaveBooted;
    private volatile long runningSince;

    Checker(int nodes) {
        List<String> command = Child.javaCommand(System.getProperty("java.class.path"));
        command.addAll(List.of(
                "-Xmx1g",
                "-Dfile.encoding=ISO-8859-1", // so that an answer which names no charset fails on every machine
                "-Duser.language=en",
                "-Duser.country=US",
                CheckerMain.class.getName(),
                Integer.toString(nodes)));
        try {
            process = new ProcessBuilder(command).redirectErrorStream(true).start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Shutdown.add(this::stop);
        Thread reader = new Thread(this::read, "checker-output");
        reader.setDaemon(true);
        reader.start();
    }

    /** If it fails and a file is given, its replay is saved there. */
    Verdict run(Compiled check, String title, Optional<Path> replay) throws InterruptedException {
        synchronized (printed) {
            printed.clear();
        }
        String request = title + "\t" + replay.map(Path::toString).orElse("") + "\t" + check.className() + "\t"
                + check.classPath().stream().map(Path::toString).collect(joining("\t"));
        try {
            process.getOutputStream().write((request + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException e) {
            return new Verdict(Kind.COULD_NOT_RUN, "The JVM that runs checks is gone." + printed());
        }
        secondReplyUnread = true;
        runningSince = System.nanoTime();
        String reply = replies.poll(15, MINUTES); // each test has its own, much shorter, time limit
        runningSince = 0;
        serversHaveBooted = true;
        if (reply == null) {
            return new Verdict(Kind.COULD_NOT_RUN, "The check gave no answer." + printed());
        }
        String[] parts = reply.split("\t", 2);
        Kind kind = Kind.valueOf(parts[0]);
        return new Verdict(kind, kind == Kind.SOLVED ? "" : parts[1].replace('\2', '\n') + printed());
    }

    /** The first check never counts as stuck, since it also waits for the servers to boot. */
    boolean isStuck() {
        long since = runningSince;
        return serversHaveBooted && since != 0 && System.nanoTime() - since > STUCK_AFTER_NANOS;
    }

    /** Whether the last answer left nothing running, so that this JVM can take another. */
    boolean isReusable() throws InterruptedException {
        if (secondReplyUnread) {
            secondReplyUnread = false;
            clean = process.isAlive() && "true".equals(replies.poll(3, SECONDS));
        }
        return clean && process.isAlive();
    }

    /** Asks the JVM to end, so that its shutdown hooks remove containers. Kills it if it is still there after 20 s. */
    void stop() {
        process.toHandle().destroy();
        process.onExit().completeOnTimeout(process, 20, SECONDS).join();
        process.destroyForcibly();
    }

    private String printed() {
        synchronized (printed) {
            return printed.isEmpty()
                    ? ""
                    : "\nThe last that it printed:\n"
                            + String.join("\n", printed).indent(2).stripTrailing();
        }
    }

    private void read() {
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String line; (line = output.readLine()) != null; ) {
                int mark = line.indexOf(CheckerMain.MARK); // not always 0: the answer may have left a line unfinished
                if (mark != 0) {
                    keep(line.substring(0, Math.min(300, mark < 0 ? line.length() : mark)));
                }
                if (mark >= 0) {
                    replies.add(line.substring(mark + CheckerMain.MARK.length()));
                }
            }
        } catch (IOException closed) {
            // stop() closed the pipe
        }
        boolean bySignal = process.onExit().join().exitValue() > 128; // Ctrl-C, or stop()
        replies.addAll(List.of(bySignal ? STOPPED : EXITED, "false"));
    }

    private void keep(String line) {
        if (line.startsWith("Installing ")) {
            System.err.println(line); // the lab's one slow step, which the learner should see as it happens
        } else if (!line.isBlank()
                && !line.contains(Life.UNWINDING)
                && !line.matches("(WARN|ERROR|INFO|WARNING:|Picked up) .*|\\*+|Ryuk .*|\\s+(at|\\.{3}) .*")) {
            synchronized (printed) {
                printed.add(line);
                if (printed.size() > LINES_KEPT) {
                    printed.remove();
                }
            }
        }
    }
}
