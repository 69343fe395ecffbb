package workshop.payments.trial;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import workshop.lab.Child;
import workshop.lab.Link;
import workshop.lab.Network;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.journal.Kind;
import workshop.lab.server.LabException;
import workshop.payments.shop.Desk;

/** One start of the service, on a network of its own. */
final class Instance {
    private static final int LAST_LINES = 8;

    private final Sandbox lab;
    private final String name;
    private final Network network;
    private final Path stopFile;
    private final Trap asksForOrders;
    private final Child child;
    private volatile boolean mayEnd;

    Instance(String name, Service service, Sandbox lab, Network network, String providerUrl) {
        this.lab = lab;
        this.name = name;
        this.network = network;
        stopFile = lab.folder().resolve(name.replace(' ', '-') + ".stop");
        asksForOrders =
                network.after(Kind.CONSUME.or(Kind.GET).and(ask -> ask.queue().equals(Desk.ORDERS)), () -> {});
        String nodeUrls =
                network.links().stream().map(link -> lab.url(link.port())).collect(joining(","));
        Map<String, String> environment = Map.of(
                "RABBITMQ_URL",
                lab.url(network),
                "RABBITMQ_NODE_URLS",
                nodeUrls,
                "PROVIDER_URL",
                providerUrl,
                "STOP_FILE",
                stopFile.toString());
        lab.journal().note("", name + " is started");
        child = lab.closeLater(new Child(name, service.command(), environment, service.folder()));
    }

    Network network() {
        return network;
    }

    boolean hasConnected() {
        return network.links().stream().anyMatch(link -> link.connections() > 0);
    }

    boolean isReady() {
        return asksForOrders.hasStruck();
    }

    boolean isAlive() {
        return child.isAlive();
    }

    /** Whether it has been neither killed nor asked to stop. */
    boolean shouldRun() {
        return !mayEnd;
    }

    /** As by {@code kill -9}. In a trap, the event that the link holds is lost with it. */
    void kill() {
        mayEnd = true;
        lab.journal().fault(name + " is killed");
        child.close();
        network.each(Link::takeDown);
    }

    void askToStop() throws IOException {
        mayEnd = true;
        lab.journal().note("", name + " is asked to stop");
        Files.createFile(stopFile);
    }

    /** Only for one that has ended. */
    int exitStatus() {
        child.close(); // what it left running may hold its output open
        return child.awaitExit();
    }

    /** Only for one that has ended. A shell exits with 126 or 127 if it cannot run the command, or cannot find it. */
    void throwIfItCouldNotStart() {
        if (!hasConnected() && (exitStatus() == 126 || exitStatus() == 127)) {
            throw new LabException(
                    "The command could not be started. " + lastLines().orElse(""));
        }
    }

    Optional<String> lastLines() {
        List<String> lines = child.lines().stream()
                .filter(line -> !line.matches("\\s*|\\s+(at|\\.{3}) .*|Picked up .*"))
                .map(line -> line.substring(0, Math.min(line.length(), 200)).replaceAll("\\p{Cc}", " "))
                .toList();
        List<String> last = lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size());
        return last.isEmpty()
                ? Optional.empty()
                : Optional.of("The last that " + name + " printed:\n  " + String.join("\n  ", last));
    }

    @Override
    public String toString() {
        return name;
    }
}
