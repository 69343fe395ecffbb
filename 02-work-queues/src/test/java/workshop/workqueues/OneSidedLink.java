package workshop.workqueues;

import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import workshop.lab.Sandbox;
import workshop.lab.server.Ports;

/** A network that never tells the broker that a client has gone, like a firewall that has dropped the connection. */
final class OneSidedLink implements AutoCloseable {
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> clients = new CopyOnWriteArrayList<>();
    private final List<Socket> servers = new CopyOnWriteArrayList<>();
    private final ServerSocket listener = new ServerSocket();
    private final Sandbox lab;

    OneSidedLink(Sandbox lab) throws IOException {
        this.lab = lab;
        listener.bind(Ports.address(0));
        var unused = threads.submit(() -> {
            while (true) {
                relay(listener.accept(), Ports.connect(lab.node().port()));
            }
        });
    }

    /** With heartbeats so rare that the broker does not notice a loss during a test. */
    String url() {
        return lab.url(listener.getLocalPort()) + "?heartbeat=600";
    }

    int connections() {
        return clients.size();
    }

    void cutTheClients() throws IOException {
        for (Socket client : clients) {
            client.close();
        }
    }

    private void relay(Socket client, Socket server) {
        clients.add(client);
        servers.add(server);
        var unusedUp = threads.submit(() -> client.getInputStream().transferTo(server.getOutputStream()));
        var unusedDown = threads.submit(() -> server.getInputStream().transferTo(client.getOutputStream()));
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cutTheClients();
        for (Socket server : servers) {
            server.close();
        }
        threads.shutdown();
    }
}
