package workshop.lab;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A chosen address that leads to {@link Link#admit}. While it is closed, connections are refused, as by a server that is down. */
public final class Entrance implements AutoCloseable {
    private final InetSocketAddress address;
    private final Consumer<Socket> receiver;
    private @Nullable ServerSocket listener;
    private @Nullable Thread acceptor;

    /** It starts closed. */
    public Entrance(InetSocketAddress address, Consumer<Socket> receiver) {
        this.address = address;
        this.receiver = receiver;
    }

    public synchronized void open() {
        if (listener != null) {
            return;
        }
        try {
            ServerSocket opened = new ServerSocket(address.getPort(), Link.BACKLOG, address.getAddress());
            listener = opened;
            acceptor = Link.daemon(() -> Link.accept(opened, receiver));
            acceptor.start();
        } catch (IOException e) {
            throw new UncheckedIOException("Cannot listen on port " + address.getPort() + ": " + e.getMessage(), e);
        }
    }

    /** Connections that are open stay so. It may be opened again. */
    @Override
    public synchronized void close() {
        try {
            if (listener != null) {
                listener.close();
            }
            listener = null;
            if (acceptor != null) {
                acceptor.join(5_000); // the port is free only once that thread has left accept
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
