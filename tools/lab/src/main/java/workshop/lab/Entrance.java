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
            Link.daemon(() -> Link.accept(opened, receiver)).start();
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
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
