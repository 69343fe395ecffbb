package workshop.cli.judge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import workshop.cli.course.Servers;
import workshop.cli.judge.Verdict.Kind;
import workshop.lab.server.Os;
import workshop.lab.server.Shutdown;

/** Runs checks in a second JVM that stays up, so that an answer can loop or exit without harming the command. */
final class Checker {
    private static final String EXITED =
            Kind.CRASHED + "\tIt ended the JVM, as System.exit does. Return or throw instead.";
    private static final String STOPPED = Kind.COULD_NOT_RUN + "\tThe check was stopped before its end.";
    /** The exit statuses after a closed terminal, Ctrl-C, kill -9 (as when memory runs out) and kill. */
    private static final Set<Integer> SIGNALS = Set.of(129, 130, 137, 143);

    final ClassPath classPath;
    private final BlockingQueue<String> replies = new LinkedBlockingQueue<>();
    private final Printed printed = new Printed();
    private final Process process;
    /** After each verdict, the JVM sends a second reply: whether the answer left anything running. */
    private boolean secondReplyUnread;

    private boolean clean = true;

    private volatile boolean awaitsServers = true;
    private volatile boolean stopped;
    private volatile long runningSince;

    Checker(ClassPath classPath, Servers first, List<String> jvmOptions) {
        this.classPath = classPath;
        List<String> command = classPath.javaCommand();
        command.addAll(jvmOptions);
        command.addAll(List.of(
                "-Xmx1g",
                "-Dfile.encoding=ISO-8859-1", // so that an answer which names no charset fails on every machine
                "-Duser.language=en",
                "-Duser.country=US",
                CheckerMain.class.getName(),
                first.encode()));
        try {
            process = Os.start(new ProcessBuilder(command).redirectErrorStream(true));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Shutdown.add(this::stop);
        Thread reader = new Thread(this::read, "checker-output");
        reader.setDaemon(true);
        reader.start();
    }

    Verdict run(Request request) throws InterruptedException {
        awaitsServers = true;
        try {
            process.getOutputStream().write((request.encode() + "\n").getBytes(UTF_8));
            process.getOutputStream().flush();
        } catch (IOException gone) {
            // Its reader says so.
        }
        secondReplyUnread = true;
        String reply = replies.take(); // the lab limits the wait for servers
        if (!reply.equals(CheckerMain.BEGUN)) {
            String why = reply.equals(EXITED)
                    ? "The JVM that runs checks has ended."
                    : verdict(reply).message();
            return new Verdict(Kind.COULD_NOT_RUN, why);
        }
        runningSince = System.nanoTime();
        reply = replies.poll(15, MINUTES); // each test has its own, much shorter, time limit
        runningSince = 0;
        Verdict verdict = reply == null ? new Verdict(Kind.COULD_NOT_RUN, "The check gave no answer.") : verdict(reply);
        return verdict.isSolved() ? verdict : new Verdict(verdict.kind(), verdict.message() + printed);
    }

    private static Verdict verdict(String reply) {
        String[] parts = reply.split("\t", 2);
        return new Verdict(Kind.valueOf(parts[0]), parts[1].replace('\2', '\n'));
    }

    boolean hasRunFor(Duration time) {
        long since = runningSince;
        return since != 0 && System.nanoTime() - since > time.toNanos();
    }

    /** Whether the last answer left nothing running, so that this JVM can take another. */
    boolean isReusable() throws InterruptedException {
        if (secondReplyUnread) {
            secondReplyUnread = false;
            clean = process.isAlive() && "true".equals(replies.poll(30, SECONDS));
        }
        return clean && process.isAlive();
    }

    /** Asks the JVM to end, so that its shutdown hooks remove containers. Kills it if it is still there after 20 s. */
    void stop() {
        stopped = true;
        try {
            process.getOutputStream().close();
        } catch (IOException gone) {
            // It has ended already.
        }
        process.onExit().completeOnTimeout(process, 20, SECONDS).join();
        process.destroyForcibly();
    }

    private void read() {
        boolean exitCalled = false;
        try (BufferedReader output = process.inputReader(UTF_8)) {
            for (String line; (line = output.readLine()) != null; ) {
                int mark = line.indexOf(CheckerMain.MARK); // not always 0: the answer may have left a line unfinished
                printed.add(mark < 0 ? line : line.substring(0, mark), awaitsServers);
                String reply = mark < 0 ? "" : line.substring(mark + CheckerMain.MARK.length());
                if (reply.equals(CheckerMain.BEGUN)) {
                    awaitsServers = false;
                    printed.clear();
                }
                if (reply.equals(CheckerMain.EXIT_CALLED)) {
                    exitCalled = true;
                } else if (!reply.isEmpty() && !stopped) {
                    replies.add(reply); // once stopped, its servers are going away, which is no fault of the answer
                }
            }
        } catch (IOException closed) {
            // stop() closed the pipe
        }
        boolean bySignal = SIGNALS.contains(process.onExit().join().exitValue()) && !exitCalled;
        replies.addAll(List.of(stopped || bySignal ? STOPPED : EXITED, "false"));
    }
}
