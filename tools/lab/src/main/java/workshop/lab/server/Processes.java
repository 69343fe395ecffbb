package workshop.lab.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/** The back end that runs the servers as child processes, with their own ports, cookie, epmd and data folder. */
final class Processes implements Backend {
    Processes() {
        if (Os.WINDOWS) { // it needs a POSIX shell, signals and permissions
            throw new LabException(WAYS_TO_GET_A_BROKER);
        }
    }

    @Override
    public String name() {
        return "processes";
    }

    @Override
    public String prepare() {
        Disk.requireSpace(Leash.temporaryFolder());
        return Installation.prepare();
    }

    @Override
    public List<Node> rabbit(Plan plan) {
        try {
            Path home = folder(plan, plan.nodes() == 1 ? "single" : "cluster");
            Map<String, String> shared = erlangEnvironment(home);
            List<Node> nodes = new ArrayList<>();
            for (int i = 0; i < plan.nodes(); i++) {
                nodes.add(node(plan, i, Files.createDirectories(home.resolve(plan.label(i))), shared));
            }
            int epmdPort = Integer.parseInt(Objects.requireNonNull(shared.get("ERL_EPMD_PORT")));
            Host epmd = new ProcessHost(List.of("epmd"), shared, home);
            new Server("epmd", epmd, epmdPort, /* list the names */ "\0\1n", 0).start();
            return nodes;
        } catch (IOException e) {
            throw new LabException("Could not prepare RabbitMQ's data folder: " + e, e);
        }
    }

    @Override
    public Server redis(Plan plan) {
        int port = plan.port(6379);
        List<String> command = List.of(
                Installation.redisServer().toString(),
                "--bind",
                Ports.HOST,
                "--port",
                Integer.toString(port),
                "--appendonly",
                "yes",
                "--save",
                "");
        try {
            return Server.redis(new ProcessHost(command, Map.of("LC_ALL", "C"), folder(plan, "redis")), port);
        } catch (IOException e) {
            throw new LabException("Could not prepare Redis's data folder: " + e, e);
        }
    }

    @Override
    public Postgres postgres(Plan plan) {
        int port = plan.port(5432);
        try {
            return new Postgres(PostgresHost.create(folder(plan, "postgres"), port, plan.postgresLogin()), port);
        } catch (IOException e) {
            throw new LabException("Could not prepare PostgreSQL's data folder: " + e, e);
        }
    }

    @Override
    public void endLeftovers(Plan plan) {
        // There are none: the leash kills a process as soon as its JVM ends.
    }

    private static Map<String, String> erlangEnvironment(Path home) throws IOException {
        Path cookie = home.resolve(".erlang.cookie");
        if (!Files.exists(cookie)) {
            Files.createFile(
                    cookie, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
            Files.writeString(cookie, UUID.randomUUID().toString());
        }
        return Map.of(
                "PATH",
                Installation.rabbitPath(),
                "HOME",
                home.toString(),
                "ERL_EPMD_ADDRESS",
                Ports.HOST,
                "ERL_EPMD_PORT",
                Integer.toString(Ports.free()),
                "ERL_AFLAGS",
                "+fnu -start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
                "ERL_CRASH_DUMP_SECONDS",
                "0");
    }

    private static Node node(Plan plan, int index, Path folder, Map<String, String> shared) throws IOException {
        Node.Ports ports = plan.ports(index);
        List<String> config = plan.config(i -> plan.label(i) + "@localhost");
        config.addAll(List.of(
                "listeners.tcp.default = " + Ports.HOST + ":" + ports.amqp(),
                "management.tcp.ip = " + Ports.HOST,
                "management.tcp.port = " + ports.management(),
                "prometheus.tcp.ip = " + Ports.HOST,
                "prometheus.tcp.port = " + ports.prometheus(),
                "tracing.dir = ."));
        String name = plan.label(index) + "@localhost";
        Map<String, String> environment = new HashMap<>(shared);
        environment.put("RABBITMQ_NODENAME", name);
        environment.put("RABBITMQ_DIST_PORT", Integer.toString(Ports.free()));
        environment.put(
                "RABBITMQ_CONFIG_FILE",
                Files.write(folder.resolve("rabbitmq.conf"), config).toString());
        environment.put(
                "RABBITMQ_ENABLED_PLUGINS_FILE",
                Files.writeString(folder.resolve("enabled_plugins"), plan.plugins())
                        .toString());
        environment.put("RABBITMQ_CONF_ENV_FILE", folder.resolve("none").toString());
        environment.put(
                "RABBITMQ_ADVANCED_CONFIG_FILE",
                Files.writeString(folder.resolve("advanced.config"), plan.advancedConfig())
                        .toString());
        environment.put("RABBITMQ_MNESIA_BASE", folder.resolve("data").toString());
        environment.put("RABBITMQ_LOG_BASE", folder.toString());
        environment.put("RABBITMQ_LOGS", "-");
        environment.put("RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS", "+B i " + plan.erlangArguments());
        environment.put("RABBITMQ_CTL_ERL_ARGS", Plan.NO_BUSY_WAITING);
        environment.put("RABBITMQ_SCHEDULER_BIND_TYPE", "u"); // the cores are shared with clients and other nodes
        environment.put("RUNNING_UNDER_SYSTEMD", "true"); // the script then becomes the server, so signals reach it
        return new Node(name, new ProcessHost(List.of("rabbitmq-server"), environment, folder), ports);
    }

    private static Path folder(Plan plan, String name) throws IOException {
        Path base = plan.dataFolder() == null ? Leash.temporaryFolder() : plan.dataFolder();
        Disk.requireSpace(Files.createDirectories(base));
        return Files.createDirectories(base.resolve(name)).toAbsolutePath();
    }
}
