package workshop.lab;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.impl.StrictExceptionHandler;
import com.rabbitmq.http.client.Client;
import com.rabbitmq.http.client.domain.PolicyInfo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.net.ServerSocketFactory;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import workshop.lab.server.LabException;
import workshop.lab.server.Leash;
import workshop.lab.server.Node;
import workshop.lab.server.Ports;
import workshop.lab.server.Postgres;
import workshop.lab.server.Server;

/** One test's own virtual host on the lab's broker. Closing it ends all that was opened through it. */
public final class Sandbox implements AutoCloseable {
    private static final AtomicInteger opened = new AtomicInteger();
    private static final Path FOLDERS = Leash.temporaryFolder();

    private final String vhost = "test-" + opened.incrementAndGet();
    private final Deque<AutoCloseable> resources = new ConcurrentLinkedDeque<>();
    private final Traffic traffic = new Traffic();
    private final List<Node> nodes;
    private @Nullable Channel ownChannel;
    private @Nullable Server redis;
    private @Nullable Postgres postgres;

    private Sandbox(List<Node> nodes) {
        this.nodes = nodes;
        management().createVhost(vhost); // also grants its creator, guest, every permission
    }

    public static Sandbox open(int nodes) {
        return new Sandbox(Lab.rabbit(nodes));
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
        return nodes.stream().filter(Node::isRunning).findFirst().orElse(node()).management();
    }

    /** The URL of this virtual host, with every node in it. */
    public String url() {
        return url(nodes.stream().mapToInt(Node::port).toArray());
    }

    /** The URL of this virtual host through the given ports, of nodes or of {@link Link}s. */
    public String url(int... ports) {
        String hosts =
                IntStream.of(ports).mapToObj(port -> Ports.HOST + ":" + port).collect(Collectors.joining(","));
        return "amqp://guest:guest@" + hosts + "/" + vhost;
    }

    /** A factory for the first node, without automatic recovery. {@link #traffic()} sees what its connections do. */
    public ConnectionFactory factory() {
        ConnectionFactory factory = plainFactory(node().port());
        factory.setMetricsCollector(traffic.collector(this::closeLater));
        return factory;
    }

    /** A channel on a new connection from {@link #factory()}. */
    public Channel channel() throws IOException, TimeoutException {
        return factory().newConnection().createChannel();
    }

    public Traffic traffic() {
        return traffic;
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
        return closeLater(new Link(port, ServerSocketFactory.getDefault()));
    }

    /** A link that clients reach over TLS. */
    public Link link(Server server, SSLContext tls) {
        return closeLater(new Link(server.port(), tls.getServerSocketFactory()));
    }

    /** Redis, emptied for this test. */
    public synchronized Server redis() {
        if (redis == null) {
            redis = Lab.redis();
            try (Socket socket = Ports.connect(redis.port())) {
                socket.getOutputStream().write("FLUSHALL\r\n".getBytes(US_ASCII));
                if (socket.getInputStream().read() != '+') {
                    throw new LabException("Redis refused FLUSHALL.");
                }
            } catch (IOException e) {
                throw new LabException("Could not empty Redis.", e);
            }
        }
        return redis;
    }

    public String redisUrl() {
        return "redis://" + Ports.HOST + ":" + redis().port();
    }

    /** PostgreSQL, with an empty database for this test. Roles belong to the whole server, and outlast the test. */
    public synchronized Server postgres() {
        if (postgres == null) {
            postgres = Lab.postgres();
            postgres.createDatabase(database());
        }
        return postgres;
    }

    /** The JDBC URL of this test's database, with the name and the password of a superuser. */
    public String postgresUrl() {
        return postgresUrl(postgres().port());
    }

    /** The same through the given port, that of a {@link Link} to {@link #postgres()}. */
    public String postgresUrl(int port) {
        postgres();
        return Postgres.url(port, database());
    }

    private String database() {
        return vhost.replace('-', '_');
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
        Map<String, String> all = new HashMap<>();
        all.put("RABBITMQ_URL", url());
        all.put("RABBITMQ_MANAGEMENT_URL", node().managementUrl());
        all.put("REDIS_URL", redis == null ? "redis://call-redis-on-the-sandbox-first:0" : redisUrl());
        all.putAll(settings);
        return closeLater(new Child(label, main, List.of(arguments), all, folder()));
    }

    /** Narrates a lesson's story under {@code ./workshop run}. Silent in a test run. */
    public void say(String text) {
        Narration.say(text);
    }

    /** Publishes persistent text messages, each with its text as its id, and waits for the confirms. */
    public synchronized void publish(String exchange, String routingKey, List<String> texts)
            throws IOException, InterruptedException, TimeoutException {
        Channel channel = ownChannel();
        for (String text : texts) {
            var properties = new AMQP.BasicProperties.Builder()
                    .deliveryMode(2)
                    .messageId(text)
                    .build();
            channel.basicPublish(exchange, routingKey, properties, text.getBytes(UTF_8));
        }
        channel.waitForConfirmsOrDie(30_000);
    }

    /** How many messages wait in a queue right now, not counting unacknowledged ones. */
    public synchronized int ready(String queue) throws IOException, TimeoutException {
        return ownChannel().queueDeclarePassive(queue).getMessageCount();
    }

    public synchronized int consumers(String queue) throws IOException, TimeoutException {
        return ownChannel().queueDeclarePassive(queue).getConsumerCount();
    }

    /** Takes every waiting message out of a queue. One round trip each, so not for big backlogs. */
    public synchronized List<GetResponse> drain(String queue) throws IOException, TimeoutException {
        List<GetResponse> messages = new ArrayList<>();
        for (GetResponse next; (next = ownChannel().basicGet(queue, /* autoAck= */ true)) != null; ) {
            messages.add(next);
        }
        return messages;
    }

    public List<String> drainTexts(String queue) throws IOException, TimeoutException {
        return drain(queue).stream()
                .map(message -> new String(message.getBody(), UTF_8))
                .toList();
    }

    /** Sets a policy on the queues whose names match the pattern. */
    public void policy(String name, String pattern, Map<String, Object> definition) {
        management().declarePolicy(vhost, name, new PolicyInfo(pattern, /* priority= */ 1, "queues", definition));
    }

    public <T extends AutoCloseable> T closeLater(T resource) {
        resources.push(resource instanceof Connection connection ? () -> connection.abort(500) : resource);
        return resource;
    }

    /** A channel for the test's own use, reopened after any fault and left out of {@link #traffic()}. */
    private Channel ownChannel() throws IOException, TimeoutException {
        if (ownChannel == null || !ownChannel.isOpen()) {
            Node node = nodes.stream().filter(Node::isRunning).findFirst().orElse(node());
            ownChannel = closeLater(plainFactory(node.port()).newConnection("sandbox"))
                    .createChannel();
            ownChannel.confirmSelect();
        }
        return ownChannel;
    }

    private ConnectionFactory plainFactory(int port) {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setHost(Ports.HOST);
        factory.setPort(port);
        factory.setVirtualHost(vhost);
        factory.setAutomaticRecoveryEnabled(false);
        factory.setExceptionHandler(new StrictExceptionHandler() {
            @Override
            protected void log(String message, Throwable e) {
                // Tests break connections on purpose, and report the result themselves.
            }
        });
        return factory;
    }

    @Override
    public void close() throws Exception {
        nodes.forEach(Node::thaw);
        if (postgres != null) {
            postgres.thaw();
            Lab.discardDatabase(database());
        }
        nodes.stream().filter(Node::isRunning).forEach(Node::clearMemoryAlarm);
        for (AutoCloseable resource = resources.poll(); resource != null; resource = resources.poll()) {
            resource.close();
        }
        Lab.discardVhost(nodes, vhost);
    }
}
