package workshop.audit.programs;

import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.util.HexFormat;

/** Opens its connection with the given bytes, as a client of another protocol would. */
public final class Greeter {
    public static void main(String[] args) throws IOException {
        URI broker = URI.create(System.getenv("RABBITMQ_URL"));
        try (Socket socket = new Socket(broker.getHost(), broker.getPort())) {
            socket.getOutputStream().write(HexFormat.of().parseHex(args[0]));
            System.exit(socket.getInputStream().read() < 0 ? 1 : 2);
        }
    }
}
