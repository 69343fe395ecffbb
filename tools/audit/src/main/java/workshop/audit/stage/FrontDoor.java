package workshop.audit.stage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import workshop.lab.Entrance;

/** Holds the program's port for the whole audit, on both addresses that {@code localhost} may mean. */
final class FrontDoor implements AutoCloseable {
    private final List<Entrance> entrances = new ArrayList<>();
    private volatile Consumer<Socket> receiver = FrontDoor::hangUp;

    FrontDoor(int port) {
        for (String host : hasIpv6() ? List.of("127.0.0.1", "::1") : List.of("127.0.0.1")) {
            try {
                entrances.add(open(host, port));
            } catch (UncheckedIOException e) {
                close();
                throw new CouldNotTell(e.getMessage() + " (" + host + ")."
                        + " The program was not started, because it could reach a broker of your own there."
                        + " Stop what uses the port, or choose another with --port.");
            }
        }
    }

    void leadTo(Consumer<Socket> next) {
        receiver = next;
    }

    private boolean hasIpv6() {
        try {
            open("::1", 0).close();
            return true;
        } catch (UncheckedIOException none) {
            return false;
        }
    }

    @SuppressWarnings("AddressSelection") // an address, not a name that might have several
    private Entrance open(String host, int port) {
        Entrance entrance = new Entrance(new InetSocketAddress(host, port), client -> receiver.accept(client));
        entrance.open();
        return entrance;
    }

    private static void hangUp(Socket socket) {
        try {
            socket.close();
        } catch (IOException alreadyBroken) {
            // it is closed all the same
        }
    }

    @Override
    public void close() {
        entrances.forEach(Entrance::close);
    }
}
