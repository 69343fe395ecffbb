package workshop.lab;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import javax.net.ServerSocketFactory;
import workshop.lab.server.Ports;

/** The network between clients and one server, as a TCP relay that can be made to fail. */
public final class Link implements AutoCloseable {
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Chunk(byte[] bytes, long due) {}

    private final ServerSocket listener;
    private final int target;
    private final Set<Wire> wires = ConcurrentHashMap.newKeySet();
    private final AtomicInteger accepted = new AtomicInteger();
    private volatile boolean down;
    private volatile long oneWayNanos;
    private volatile UnaryOperator<byte[]> editReply = UnaryOperator.identity();

    Link(int target, ServerSocketFactory sockets) {
        this.target = target;
        try {
            listener = sockets.createServerSocket();
            listener.bind(Ports.address(0));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        background(this::accept);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** How many connections have been let through so far. */
    public int connections() {
        return accepted.get();
    }

    /** Drops every open connection, with whatever is on its way. New ones work. */
    public void cut() {
        wires.forEach(Wire::close);
    }

    /** Cuts, and hangs up on new connections until {@link #restore()}. */
    public synchronized void takeDown() {
        down = true;
        cut();
    }

    public void restore() {
        down = false;
    }

    /** From now until they are cut, all that clients send on the open connections is dropped. */
    public void swallowRequests() {
        wires.forEach(wire -> wire.dropsRequests = true);
    }

    /** From now until they are cut, all that the server sends on the open connections is dropped, such as confirms. */
    public void swallowReplies() {
        wires.forEach(wire -> wire.dropsReplies = true);
    }

    /** Swaps a short text in what the server sends for another of the same length. */
    public void rewriteReplies(String text, String replacement) {
        editReply = bytes ->
                new String(bytes, ISO_8859_1).replace(text, replacement).getBytes(ISO_8859_1);
    }

    /** Adds latency without limiting throughput. */
    public void delay(Duration roundTrip) {
        oneWayNanos = roundTrip.toNanos() / 2;
    }

    @Override
    public void close() throws IOException {
        listener.close();
        takeDown();
    }

    private void accept() throws IOException {
        while (true) {
            admit(new Wire(listener.accept()));
        }
    }

    private synchronized void admit(Wire wire) {
        try {
            if (down) {
                wire.close();
            } else {
                wire.open();
            }
        } catch (IOException serverIsDown) {
            wire.close();
        }
    }

    private interface Job {
        void run() throws IOException, InterruptedException;
    }

    private static void background(Job job) {
        Thread thread = new Thread(
                () -> {
                    try {
                        job.run();
                    } catch (IOException | InterruptedException closed) {
                        // a closed socket is how each of these threads ends
                    }
                },
                "link");
        thread.setDaemon(true);
        thread.start();
    }

    /** One client's connection. */
    private final class Wire {
        private final Socket client;
        private final Socket server = new Socket();
        volatile boolean dropsRequests;
        volatile boolean dropsReplies;

        Wire(Socket client) {
            this.client = client;
        }

        void open() throws IOException {
            server.connect(Ports.address(target));
            wires.add(this);
            accepted.incrementAndGet();
            relay(client, server, () -> dropsRequests);
            relay(server, client, () -> dropsReplies);
        }

        private void relay(Socket from, Socket to, BooleanSupplier drops) throws IOException {
            to.setTcpNoDelay(true);
            BlockingQueue<Chunk> onTheWay = new LinkedBlockingQueue<>(1_024);
            background(() -> {
                byte[] buffer = new byte[65_536];
                try {
                    for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                        if (!drops.getAsBoolean()) {
                            byte[] bytes = Arrays.copyOf(buffer, count);
                            onTheWay.put(new Chunk(
                                    from.equals(server) ? editReply.apply(bytes) : bytes,
                                    System.nanoTime() + oneWayNanos));
                        }
                    }
                } finally {
                    onTheWay.put(new Chunk(new byte[0], 0));
                }
            });
            background(() -> {
                try {
                    for (Chunk chunk = onTheWay.take(); chunk.bytes().length > 0; chunk = onTheWay.take()) {
                        while (chunk.due() - System.nanoTime() > 0) {
                            LockSupport.parkNanos(chunk.due() - System.nanoTime());
                        }
                        to.getOutputStream().write(chunk.bytes());
                    }
                } finally {
                    close();
                    onTheWay.clear(); // frees a reader that waits for room
                }
            });
        }

        void close() {
            wires.remove(this);
            try (client;
                    server) {
                // closes both
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
