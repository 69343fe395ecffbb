package workshop.lab;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.http.client.Client;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import workshop.lab.journal.Journal;
import workshop.lab.server.Leash;
import workshop.lab.server.Node;
import workshop.lab.server.Ports;
import workshop.lab.server.Server;

/** One test's own virtual host on the lab's broker. Closing it ends all that was opened through it. */
public final class Sandbox implements AutoCloseable {
    private static final Path FOLDERS = Leash.temporaryFolder();

    private static volatile Consumer<Sandbox> watcher = sandbox -> {};

    final Journal journal = new Journal();
    private final String vhost;
    private final Resources resources = new Resources();
    private final Stores stores;
    private final Queues queues = new Queues(this);
    private final List<Link> links = new CopyOnWriteArrayList<>();
    private final List<Node> nodes;
    private final Network network;
    private @Nullable Network onlyWatched;
    private Runnable beforeClosing = () -> {};

    private Sandbox(List<Node> nodes) {
        this.nodes = nodes;
        vhost = Lab.takeVhost(nodes);
        stores = new Stores(vhost.replace('-', '_'));
        nodes.forEach(node -> closeLater(node.recordFaultsIn(journal)));
        network = newNetwork();
    }

    public static Sandbox open(int nodes) {
        Sandbox sandbox = new Sandbox(Lab.rabbit(nodes));
        watcher.accept(sandbox);
        return sandbox;
    }

    /** From now on, each sandbox is shown to the watcher before its test begins. */
    public static void watchWith(Consumer<Sandbox> onOpen) {
        watcher = onOpen;
    }

    /** For a watcher, which has no interest in the clean-up. */
    public void beforeClosing(Runnable action) {
        beforeClosing = action;
    }

    /** Has {@link #url()} and {@link #queues()} pass the links too, so that the journal sees all of a story. */
    public void journalEverything() {
        onlyWatched = newNetwork();
    }

    public String vhost() {
        return vhost;
    }

    public List<Node> nodes() {
        return nodes;
    }

    /** The first node, which is the only one outside a cluster. */
    public Node node() {
        return nodes.get(0);
    }

    /** The management API of a node that is running. */
    public Client management() {
        return runningNode().management();
    }

    /** The URL of this virtual host, with every node in it. It passes no link, so the journal sees nothing. */
    public String url() {
        return url(nodes.stream().mapToInt(this::unbrokenPort).toArray());
    }

    /** The URL of this virtual host through the given ports, of nodes or of {@link Link}s. */
    public String url(int... ports) {
        String hosts =
                IntStream.of(ports).mapToObj(port -> Ports.HOST + ":" + port).collect(Collectors.joining(","));
        return "amqp://guest:guest@" + hosts + "/" + vhost;
    }

    public String url(Network through) {
        return url(through.links().stream().mapToInt(Link::port).toArray());
    }

    /** A factory for the first node, through {@link #network()} and without automatic recovery. */
    public ConnectionFactory factory() {
        return factory(network.link().port());
    }

    /** The same for the given port, of a node or of a {@link Link}. */
    public ConnectionFactory factory(int port) {
        return new LabFactory(port, vhost, resources);
    }

    /** A channel on a new connection from {@link #factory()}. */
    public Channel channel() throws IOException, TimeoutException {
        return factory().newConnection().createChannel();
    }

    /** To fill, count and empty queues, unseen by the journal. */
    public Queues queues() {
        return queues;
    }

    /** What this sandbox's links have seen, with all that clients have sent until this call. */
    public Journal journal() {
        links.forEach(Link::catchUp);
        return journal;
    }

    /** The links that {@link #factory()} connects through. */
    public Network network() {
        return network;
    }

    /** Further links to every node, for clients whose faults must not hit the others. */
    public Network newNetwork() {
        Network added = closeLater(new Network(nodes, journal));
        links.addAll(added.links());
        return added;
    }

    /** A link to the first node that can be cut. Connect through it with {@code url(link.port())}. */
    public Link link() {
        return link(node());
    }

    public Link link(Server server) {
        return link(server.port());
    }

    /** A link to another port of a server, such as that of the management API. */
    public Link link(int port) {
        return keep(new Link(port, journal));
    }

    /** A link that clients reach over TLS. */
    public Link link(Server server, SSLContext tls) {
        return keep(new Link(0, tls.getServerSocketFactory(), server.port(), journal));
    }

    /** Redis, emptied for this test. */
    public Server redis() {
        return stores.redis();
    }

    public String redisUrl() {
        return "redis://" + Ports.HOST + ":" + redis().port();
    }

    /** PostgreSQL, with an empty database for this test. Roles belong to the whole server, and outlast the test. */
    public Server postgres() {
        return stores.postgres();
    }

    /** The JDBC URL of this test's database, with the name and the password of a superuser. */
    public String postgresUrl() {
        return postgresUrl(postgres().port());
    }

    /** The same through the given port, that of a {@link Link} to {@link #postgres()}. */
    public String postgresUrl(int port) {
        return stores.postgresUrl(port);
    }

    /** This test's own folder. Launched programs work in it. */
    public Path folder() {
        try {
            return Files.createDirectories(FOLDERS.resolve(vhost));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a main in its own JVM against this sandbox. It gets {@code REDIS_URL} if Redis has been asked for. */
    public Child launch(String label, Class<?> main, String... arguments) {
        return launch(label, Map.of(), main, arguments);
    }

    /** The same, with further environment variables. A key that starts with "-" is a JVM option instead. */
    public Child launch(String label, Map<String, String> settings, Class<?> main, String... arguments) {
        List<String> options = new ArrayList<>();
        Map<String, String> variables = new HashMap<>();
        settings.forEach((key, value) -> {
            if (key.startsWith("-")) {
                options.add(value.isEmpty() ? key : key + "=" + value);
            } else {
                variables.put(key, value);
            }
        });
        return launch(label, variables, Child.javaCommand(main, options, List.of(arguments)));
    }

    /** Runs any command line against this sandbox, with further environment variables. */
    public Child launch(String label, Map<String, String> settings, List<String> command) {
        Map<String, String> all = new HashMap<>();
        all.put("RABBITMQ_URL", url());
        all.put("RABBITMQ_MANAGEMENT_URL", node().managementUrl());
        all.put("REDIS_URL", stores.usesRedis() ? redisUrl() : "redis://call-redis-on-the-sandbox-first:0");
        all.putAll(settings);
        return closeLater(new Child(label, command, all, folder()));
    }

    public <T extends AutoCloseable> T closeLater(T resource) {
        return resources.add(resource);
    }

    /** A way to the node that no fault of a link strikes. */
    int unbrokenPort(Node node) {
        return onlyWatched == null ? node.port() : onlyWatched.linkTo(node).port();
    }

    /** All that this test has used. */
    Stream<Server> servers() {
        return Stream.concat(nodes.stream(), stores.inUse());
    }

    Node runningNode() {
        return nodes.size() == 1
                ? node()
                : nodes.stream().filter(Node::isRunning).findFirst().orElse(node());
    }

    private Link keep(Link link) {
        links.add(link);
        return closeLater(link);
    }

    @Override
    public void close() throws Exception {
        beforeClosing.run();
        nodes.forEach(Node::thaw);
        stores.close();
        nodes.stream().filter(Node::isRunning).forEach(Node::clearMemoryAlarm);
        resources.close();
        Lab.discardVhost(nodes, vhost);
    }
}
