package workshop.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javax.net.ServerSocketFactory;
import workshop.lab.journal.Client;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;
import workshop.lab.server.Ports;

/**
 * The network between clients and one server, as a TCP relay that can be made to fail. It writes the AMQP 0-9-1 that it
 * relays to a journal. Other protocols pass through unread. It changes no message.
 */
public final class Link implements AutoCloseable {
    /** How many connections may wait to be accepted. It is the same for RabbitMQ. */
    static final int BACKLOG = 128;

    final Journal journal;
    final List<Trap> traps = new CopyOnWriteArrayList<>();
    final Set<Wire> wires = ConcurrentHashMap.newKeySet();
    volatile long oneWayNanos;

    private final ServerSocket listener;
    private final int target;
    private final AtomicInteger accepted = new AtomicInteger();
    private final AtomicInteger refused = new AtomicInteger();
    private volatile boolean down;

    /** Listens on a free port, and relays to the target port. */
    public Link(int target, Journal journal) {
        this(0, ServerSocketFactory.getDefault(), target, journal);
    }

    public Link(int port, ServerSocketFactory sockets, int target, Journal journal) {
        this.target = target;
        this.journal = journal;
        try {
            listener = sockets.createServerSocket();
            listener.bind(Ports.address(port), BACKLOG);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        daemon(() -> accept(listener, this::admit)).start();
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** How many connections have been let through so far. */
    public int connections() {
        return accepted.get();
    }

    /** How many connections it has hung up on because it was down. */
    public int refusals() {
        return refused.get();
    }

    /**
     * Causes the fault once, as the first event that matches reaches the link. What came before it has been passed on, and
     * its direction stands still meanwhile. So {@code before(CONFIRM.number(3), link::cut)} loses the third confirm.
     */
    public Trap before(Predicate<Event> moment, Runnable fault) {
        return Trap.before(moment, fault).setOn(List.of(this));
    }

    /** The same, once that event has been passed on too. */
    public Trap after(Predicate<Event> moment, Runnable fault) {
        return Trap.after(moment, fault).setOn(List.of(this));
    }

    /** Drops every open connection, with whatever is on its way. New ones work. */
    public void cut() {
        strike("the link is cut", Wire::cut);
    }

    /** Drops the connection with that number in the journal, if it is open on this link. */
    public void cut(int connection) {
        for (Wire wire : wires) {
            Client client = wire.conversation.client();
            if (client.number() == connection) {
                journal.fault("the connection of " + client.name() + " is cut");
                wire.cut();
            }
        }
    }

    /**
     * A cut that leaves nothing to chance. After a plain one, RabbitMQ may or may not act on the last things that it got.
     * Here it does, because the link closes each connection in its client's name.
     */
    public void cutOnceHandled() {
        strike("the link is cut", Wire::cutOnceHandled);
    }

    /** The clients lose their connections, and the server is not told: a firewall has forgotten them. */
    public void cutClientSide() {
        strike("the link is cut, and only the client is told", Wire::cutClientSide);
    }

    /** The server loses the connections, and the clients are not told. What they send is dropped. */
    public void cutServerSide() {
        strike("the link is cut, and only the server is told", Wire::cutServerSide);
    }

    /** Cuts, and hangs up on new connections until {@link #restore()}. */
    public void takeDown() {
        refuseNewConnections();
        cut();
    }

    public synchronized void refuseNewConnections() {
        down = true;
    }

    public void restore() {
        down = false;
    }

    /** From now until they are cut, all that clients send on the open connections is dropped. */
    public void swallowRequests() {
        catchUp();
        strike("the link starts to lose what the client sends", wire -> wire.requests.swallow());
    }

    /** From now until they are cut, all that the server sends on the open connections is dropped, such as confirms. */
    public void swallowReplies() {
        strike("the link starts to lose what the server sends", wire -> wire.replies.swallow());
    }

    /** Adds latency without limiting throughput. */
    public void delay(Duration roundTrip) {
        oneWayNanos = roundTrip.toNanos() / 2;
    }

    /** Waits until the journal has all that clients have sent so far, and the end of each connection that was cut. */
    public void catchUp() {
        wires.forEach(Wire::catchUp);
    }

    @Override
    public void close() throws IOException {
        listener.close();
        refuseNewConnections();
        wires.forEach(Wire::close);
    }

    static Thread daemon(Runnable job) {
        Thread thread = new Thread(job, "link");
        thread.setDaemon(true);
        return thread;
    }

    private void strike(String description, Consumer<Wire> fault) {
        List<Wire> open = List.copyOf(wires);
        open.forEach(wire -> wire.requests.catchUpIfSwallowing());
        if (!open.isEmpty()) {
            journal.fault(description);
        }
        open.forEach(fault);
    }

    static void accept(ServerSocket port, Consumer<Socket> receiver) {
        try {
            while (true) {
                receiver.accept(port.accept());
            }
        } catch (IOException closed) {
            // the port is closed
        }
    }

    /** Relays a connection, also one that was accepted on another port. */
    public synchronized void admit(Socket client) {
        if (down) {
            refused.incrementAndGet();
            Wire.closeQuietly(client);
            return;
        }
        try {
            Wire wire = new Wire(this, client, Ports.connect(target));
            wires.add(wire);
            accepted.incrementAndGet();
            wire.start();
        } catch (IOException serverIsDown) {
            Wire.closeQuietly(client);
        }
    }
}
