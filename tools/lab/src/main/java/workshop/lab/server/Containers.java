package workshop.lab.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.dockerjava.api.model.Bind;
import com.github.dockerjava.api.model.HostConfig;
import com.github.dockerjava.api.model.PortBinding;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.AbstractWaitStrategy;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.rabbitmq.RabbitMQContainer;
import org.testcontainers.utility.DockerImageName;
import workshop.lab.server.ContainerHost.Peer;

/** The back end that runs the servers with Testcontainers. */
final class Containers implements Backend {
    /** This label tells whose data folder a container or a network belongs to. */
    private static final String OWNER = "workshop.data";

    Containers() {
        Engine.connect();
    }

    @Override
    public String name() {
        return "containers";
    }

    @Override
    public String prepare() {
        return Engine.fetch(rabbitImage()) + " and " + Engine.fetch(redisImage()) + " on the Docker engine";
    }

    @Override
    public List<Node> rabbit(Plan plan) {
        String networkId = plan.nodes() > 1 ? peerNetwork(plan) : null;
        String cookie = "-setcookie c" + UUID.randomUUID().toString().replace("-", "");
        List<Node> nodes = new ArrayList<>();
        for (int i = 0; i < plan.nodes(); i++) {
            String hostName = plan.label(i);
            Node.Ports ports = plan.ports(i);
            Peer peer = networkId == null ? null : new Peer(networkId, hostName);
            String config = String.join("\n", plan.config(n -> "rabbit@" + plan.label(n))) + "\n";
            RabbitMQContainer container = rabbitContainer(peer)
                    .withCopyToContainer(Transferable.of(config), "/etc/rabbitmq/conf.d/20-workshop.conf")
                    .withCopyToContainer(Transferable.of(plan.plugins()), "/etc/rabbitmq/enabled_plugins")
                    .withCopyToContainer(Transferable.of(plan.advancedConfig()), "/etc/rabbitmq/advanced.config")
                    .withEnv("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", cookie + " " + plan.erlangArguments())
                    .withEnv("RABBITMQ_CTL_ERL_ARGS", cookie + " " + Plan.NO_BUSY_WAITING)
                    .withEnv("RABBITMQ_SCHEDULER_BIND_TYPE", "u")
                    .withCreateContainerCmdModifier(create -> create.withHostName(hostName));
            if (peer != null) {
                // With these, Docker says at once that a node which is down has no address. Otherwise it asks the
                // machine's own name server, and if that is out of reach, a booting node waits for minutes.
                container.withCreateContainerCmdModifier(create -> Objects.requireNonNull(create.getHostConfig())
                        .withDnsOptions(List.of("ndots:1"))
                        .withDnsSearch("."));
            }
            Map<Integer, Integer> bindings =
                    Map.of(5672, ports.amqp(), 15_672, ports.management(), 15_692, ports.prometheus());
            configure(container, bindings);
            keepData(container, plan, hostName, "/var/lib/rabbitmq");
            nodes.add(new Node("rabbit@" + hostName, new ContainerHost(container, peer), ports));
        }
        return nodes;
    }

    @Override
    public Server redis(Plan plan) {
        int port = plan.port(6379);
        GenericContainer<?> container = new GenericContainer<>(redisImage());
        container.setCommand("redis-server", "--appendonly", "yes", "--save", "");
        configure(container, Map.of(6379, port));
        keepData(container, plan, "redis", "/data");
        return Server.redis(new ContainerHost(container, null), port);
    }

    @Override
    public Postgres postgres(Plan plan) {
        int port = plan.port(5432);
        GenericContainer<?> container = new GenericContainer<>(image("WORKSHOP_POSTGRES_IMAGE", "postgres:18.6"));
        container.addEnv("POSTGRES_USER", plan.postgresLogin().user());
        container.addEnv("POSTGRES_PASSWORD", plan.postgresLogin().password());
        container.addEnv("PGDATA", "/var/lib/postgresql/18/docker"); // an older image would write outside the volume
        configure(container, Map.of(5432, port));
        keepData(container, plan, "postgres", "/var/lib/postgresql");
        return new Postgres(new ContainerHost(container, null), port);
    }

    @Override
    public void endLeftovers(Plan plan) {
        Engine.removeAll(OWNER, owner(plan));
    }

    /** HAProxy on the nodes' own network. Its configuration must listen on 5672. */
    static Server haproxy(Peer peer, String config) {
        int port = Ports.free();
        GenericContainer<?> container =
                new Proxy(peer).withCopyToContainer(Transferable.of(config), "/usr/local/etc/haproxy/haproxy.cfg");
        configure(container, Map.of(5672, port));
        return new Server("haproxy", new ContainerHost(container, null), port, Node.GREETING, Node.METHOD_FRAME);
    }

    private static final class Proxy extends GenericContainer<Proxy> {
        private final Peer peer;

        Proxy(Peer peer) {
            super(image("WORKSHOP_HAPROXY_IMAGE", "haproxy:2.6"));
            this.peer = peer;
        }

        @Override
        protected void containerIsCreated(String containerId) {
            peer.connect(containerId);
        }
    }

    private static RabbitMQContainer rabbitContainer(@Nullable Peer peer) {
        return new RabbitMQContainer(rabbitImage().asCompatibleSubstituteFor("rabbitmq")) {
            @Override
            protected void containerIsCreated(String containerId) {
                if (peer != null) {
                    peer.connect(containerId);
                }
            }
        };
    }

    /** Internal, so published ports never go through it and clients still reach a partitioned node. */
    private static String peerNetwork(Plan plan) {
        Network network = Network.builder()
                .createNetworkCmdModifier(create -> create.withInternal(true).withLabels(Map.of(OWNER, owner(plan))))
                .build();
        Shutdown.add(network::close);
        return network.getId();
    }

    /** Fixed ports on loopback: Docker's own choice would listen everywhere, and change on each restart. */
    private static void configure(GenericContainer<?> container, Map<Integer, Integer> ports) {
        container.setExposedPorts(List.copyOf(ports.keySet()));
        container.withCreateContainerCmdModifier(create -> {
            HostConfig host = Objects.requireNonNull(create.getHostConfig());
            host.withPortBindings(ports.entrySet().stream()
                    .map(port -> PortBinding.parse(Ports.HOST + ":" + port.getValue() + ":" + port.getKey()))
                    .toList());
        });
        container.waitingFor(new AbstractWaitStrategy() {
            @Override
            protected void waitUntilReady() {
                // Server waits instead, so that the nodes of a cluster can boot side by side.
            }
        });
    }

    private static void keepData(GenericContainer<?> container, Plan plan, String name, String mountPoint) {
        if (plan.dataFolder() != null) {
            container.setBinds(List.of(Bind.parse("rabbitmq-workshop-up-" + name + ":" + mountPoint)));
            container.withLabel(OWNER, owner(plan));
        }
    }

    private static String owner(Plan plan) {
        return UUID.nameUUIDFromBytes(String.valueOf(plan.dataFolder()).getBytes(UTF_8))
                .toString();
    }

    private static DockerImageName rabbitImage() {
        return image("WORKSHOP_RABBITMQ_IMAGE", "rabbitmq:4.2.5-management");
    }

    private static DockerImageName redisImage() {
        return image("WORKSHOP_REDIS_IMAGE", "redis:8.8.0");
    }

    private static DockerImageName image(String variable, String usual) {
        String name = System.getenv().getOrDefault(variable, "").strip();
        try {
            DockerImageName image = DockerImageName.parse(name.isEmpty() ? usual : name);
            image.assertValid();
            return image;
        } catch (IllegalArgumentException e) {
            throw new LabException(variable + " is not the name of an image, such as " + usual + ".", e);
        }
    }
}
