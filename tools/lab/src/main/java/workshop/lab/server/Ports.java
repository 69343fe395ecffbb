package workshop.lab.server;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;

/** Loopback ports for servers. */
public final class Ports {
    public static final String HOST = "127.0.0.1";

    /** For each TCP port handed out, we hold the UDP port of the same number. Other JVMs then leave that number alone. */
    private static final List<DatagramSocket> reservations = new CopyOnWriteArrayList<>();

    private Ports() {}

    /** A port below the range that outgoing connections use, so none takes it while its server restarts. */
    public static int free() {
        for (int attempt = 0; attempt < 1_000; attempt++) {
            int port = ThreadLocalRandom.current().nextInt(20_000, 25_000);
            try {
                reservations.add(new DatagramSocket(address(port)));
                if (isFree(port)) {
                    return port;
                }
            } catch (IOException reservedByAnotherJvm) {
                // try another
            }
        }
        throw new LabException("Found no free port on " + HOST + " between 20000 and 25000.");
    }

    /** Keeps other JVMs away from a port that is opened only later. Throws if one of them was first. */
    public static void reserve(int port) {
        try {
            reservations.add(new DatagramSocket(address(port)));
        } catch (IOException reservedByAnotherJvm) {
            throw taken(port);
        }
    }

    /** Throws if it is taken. */
    public static int require(int port) {
        if (!isFree(port)) {
            throw taken(port);
        }
        return port;
    }

    private static LabException taken(int port) {
        return new LabException(
                "Port " + port + " is already taken, perhaps by another " + Os.LAUNCHER + " up, by docker"
                        + " compose or by a server of your own.\nNext: stop that one, or just run the lessons against it");
    }

    public static boolean isFree(int port) {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(address(port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }

    public static Socket connect(int port) throws IOException {
        return new Socket(address(port).getAddress(), port);
    }

    @SuppressWarnings("AddressSelection") // HOST is an address, not a name that might have several
    public static InetSocketAddress address(int port) {
        return new InetSocketAddress(HOST, port);
    }
}
