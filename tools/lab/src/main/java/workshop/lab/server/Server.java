package workshop.lab.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import workshop.lab.Wait;
import workshop.lab.journal.Journal;
import workshop.lab.journal.ServerChange;

/** A real server, which a test can kill, stop or freeze. It keeps its port and its data across a restart. */
public class Server {
    final Host host;
    private final String name;
    private final int port;
    private final String greeting;
    private final int firstByteWhenReady;
    private final List<Journal> journals = new CopyOnWriteArrayList<>();
    private final AtomicBoolean serving = new AtomicBoolean();
    private volatile boolean frozen;
    private int launches;

    /** The server is ready once it answers the greeting with a reply that starts with that byte. */
    Server(String name, Host host, int port, String greeting, int firstByteWhenReady) {
        this.name = name;
        this.host = host;
        this.port = port;
        this.greeting = greeting;
        this.firstByteWhenReady = firstByteWhenReady;
    }

    static Server redis(Host host, int port) {
        return new Server("redis", host, port, "PING\r\n", '+');
    }

    /** Starts several at once. The nodes of a cluster need that: none finishes booting without a majority. */
    public static void startAll(List<? extends Server> servers) {
        servers.forEach(Server::beginStart);
        servers.forEach(Server::awaitReady);
    }

    public String name() {
        return name;
    }

    public int port() {
        return port;
    }

    public boolean isRunning() {
        return host.isAlive();
    }

    /** Whether it has booted, and has not been stopped, killed or frozen since. */
    public boolean isServing() {
        return serving.get() && !frozen;
    }

    /** Starts it unless it is running, and waits until it serves clients. */
    public void start() {
        beginStart();
        awaitReady();
    }

    /** Starts it unless it is running, without waiting. */
    public synchronized void beginStart() {
        thaw();
        if (!host.isAlive()) {
            record(ServerChange.STARTED);
            launches++;
            host.launch();
        }
    }

    /** A crash: {@code kill -9}. */
    public void kill() {
        end(/* cleanly= */ false);
    }

    /** A clean shutdown. */
    public void stop() {
        end(/* cleanly= */ true);
    }

    /** Suspends it. Its sockets stay open and nothing answers, as with a long pause or a dead switch. */
    public synchronized void freeze() {
        if (!frozen) {
            record(ServerChange.FROZEN);
            host.setFrozen(true);
            frozen = true;
        }
    }

    public synchronized void thaw() {
        if (frozen) {
            record(ServerChange.THAWED);
            host.setFrozen(false);
            frozen = false;
        }
    }

    /** How often it has been started. */
    public synchronized int launches() {
        return launches;
    }

    /** Writes its faults to the journal, until the result is closed. */
    public AutoCloseable recordFaultsIn(Journal journal) {
        journals.add(journal);
        return () -> journals.remove(journal);
    }

    /** Tells the journals if it has ended by itself, or was killed from outside. */
    public synchronized void noticeDeath() {
        if (serving.get() && !host.isAlive()) {
            record(ServerChange.KILLED);
        }
    }

    void record(ServerChange change) {
        if (change == ServerChange.KILLED || change == ServerChange.SHUT_DOWN || change == ServerChange.STARTED) {
            serving.set(false);
        }
        journals.forEach(journal -> journal.serverChanged(name, change));
    }

    /** What it has logged so far. */
    public String log() {
        return host.log();
    }

    /** Throws if its disk is full, or it has ended though nobody here stopped it. Either would explain any failure. */
    public void requireHealth() {
        host.requireDiskSpace();
        if (serving.get() && !host.isAlive()) {
            throw new LabException(
                    "The server " + name
                            + " ended by itself, or was killed from outside.\nNext: run it again. If it repeats, free some memory");
        }
    }

    private synchronized void end(boolean cleanly) {
        thaw();
        if (host.isAlive()) {
            record(cleanly ? ServerChange.SHUT_DOWN : ServerChange.KILLED);
            host.end(cleanly);
        }
    }

    public void awaitReady() {
        Wait.upTo(Duration.ofMinutes(2), Duration.ofMillis(40), () -> answers() || !host.isAlive());
        if (!serving.get()) {
            host.requireDiskSpace();
        }
        if (!answers()) {
            throw new LabException(name + " did not start. The end of its log:\n" + Command.lastLines(log(), 25));
        }
        if (serving.compareAndSet(false, true)) {
            record(ServerChange.READY);
        }
    }

    private boolean answers() {
        try (Socket socket = Ports.connect(port)) {
            socket.setSoTimeout(5_000);
            socket.getOutputStream().write(greeting.getBytes(US_ASCII));
            return socket.getInputStream().read() == firstByteWhenReady;
        } catch (IOException notYet) {
            return false;
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
