package workshop.audit.stage;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Holds the program's port for the whole audit, on both addresses that {@code localhost} may mean. */
final class FrontDoor implements AutoCloseable {
    private static final int BACKLOG = 1_000;

    private final List<ServerSocket> listeners = new ArrayList<>();
    private volatile Consumer<Socket> receiver = FrontDoor::hangUp;

    FrontDoor(int port) {
        for (String host : hasIpv6() ? List.of("127.0.0.1", "::1") : List.of("127.0.0.1")) {
            try {
                listeners.add(listen(host, port));
            } catch (IOException e) {
                close();
                throw new CouldNotTell("Cannot listen on port " + port + " of " + host + ": " + e.getMessage()
                        + ". The program was not started, because it could reach a broker of your own there."
                        + " Stop what uses the port, or choose another with --port.");
            }
        }
        for (ServerSocket listener : listeners) {
            Thread thread = new Thread(() -> accept(listener), "front door");
            thread.setDaemon(true);
            thread.start();
        }
    }

    void leadTo(Consumer<Socket> next) {
        receiver = next;
    }

    private void accept(ServerSocket listener) {
        try {
            while (true) {
                Socket client = listener.accept();
                receiver.accept(client);
            }
        } catch (IOException closed) {
            // the audit is over
        }
    }

    private static boolean hasIpv6() {
        try (ServerSocket probe = listen("::1", 0)) {
            return probe.isBound();
        } catch (IOException none) {
            return false;
        }
    }

    @SuppressWarnings("AddressSelection") // an address, not a name that might have several
    private static ServerSocket listen(String host, int port) throws IOException {
        return new ServerSocket(port, BACKLOG, new InetSocketAddress(host, port).getAddress());
    }

    private static void hangUp(AutoCloseable socket) {
        try {
            socket.close();
        } catch (Exception alreadyBroken) {
            // it is closed all the same
        }
    }

    @Override
    public void close() {
        listeners.forEach(FrontDoor::hangUp);
    }
}
