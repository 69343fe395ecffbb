package workshop.lab.server;

import com.rabbitmq.http.client.Client;
import java.lang.module.ModuleDescriptor.Version;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import workshop.lab.journal.ServerChange;

/** One RabbitMQ node. Its {@link #name()} is the one that RabbitMQ reports, such as {@code rabbit1@localhost}. */
public final class Node extends Server {
    record Ports(int amqp, int management, int prometheus) {}

    static final String GREETING = "AMQP\0\0\11\1";
    static final int METHOD_FRAME = 1;
    /** Generous, since a cluster that has just lost a node can take half a minute over a change. */
    private static final Duration MANAGEMENT_LIMIT = Duration.ofMinutes(1);

    private final Ports ports;
    private @Nullable Client management;
    private volatile boolean alarmed;
    private volatile boolean partitioned;

    Node(String name, Host host, Ports ports) {
        super(name, host, ports.amqp(), GREETING, METHOD_FRAME);
        this.ports = ports;
    }

    public String managementUrl() {
        return "http://127.0.0.1:" + ports.management();
    }

    public String prometheusUrl() {
        return "http://127.0.0.1:" + ports.prometheus() + "/metrics";
    }

    /** The management API, as guest. Its statistics lag by a second or two. */
    public synchronized Client management() {
        if (management == null) {
            management = Management.client(managementUrl(), "guest", "guest", MANAGEMENT_LIMIT);
        }
        return management;
    }

    /** For a proof of something that RabbitMQ does differently from a version on, such as "4.3". */
    public boolean isAtLeast(String version) {
        return Version.parse(management().getOverview().getServerVersion()).compareTo(Version.parse(version)) >= 0;
    }

    /** Runs {@code rabbitmqctl}, {@code rabbitmq-queues} or the like against this node. Each call costs about a second. */
    public String run(String tool, String... arguments) {
        return host.run(Stream.concat(Stream.of(tool), Stream.of(arguments)).toList());
    }

    /**
     * RabbitMQ 4.2.5 writes a new quorum queue's name to disk up to a second after the declaration. A node killed
     * before then forgets its copy of the queue, confirmed messages included. This has it write the names now.
     */
    public void saveNewQuorumQueues() {
        run("rabbitmqctl", "eval", "[dets:sync(Table) || Table <- dets:all()].");
    }

    /**
     * On RabbitMQ 4.2, one supervisor runs a node's workers for at-least-once dead-lettering. A worker whose queue is gone
     * just as it starts crashes in a loop, and the supervisor then ends for good. From then on, declaring such a queue
     * fails with {@code cluster_not_formed}. This starts the supervisor again, on each node of the cluster that has lost it.
     */
    public void reviveDeadLettering() {
        run("rabbitmqctl", "eval", "rpc:multicall(supervisor, restart_child, [rabbit_sup, rabbit_fifo_dlx_sup]).");
    }

    /** Sends each consumer a cancel, and leaves its channel and its queue. So RabbitMQ 4.3 tells of a consumer timeout. */
    public void cancelConsumers(String vhost) {
        String script = "[rabbit_channel:send_command(proplists:get_value(channel_pid, C),"
                + " {'basic.cancel', proplists:get_value(consumer_tag, C), true})"
                + " || C <- rabbit_amqqueue:consumers_all(<<\"%s\">>)].";
        run("rabbitmqctl", "eval", script.formatted(vhost));
    }

    /** Blocks every connection that publishes. */
    public void raiseMemoryAlarm() {
        alarmed = true;
        record(ServerChange.ALARM_RAISED);
        run("rabbitmqctl", "set_vm_memory_high_watermark", "0");
    }

    public void clearMemoryAlarm() {
        if (alarmed) {
            record(ServerChange.ALARM_CLEARED);
            run("rabbitmqctl", "set_vm_memory_high_watermark", "0.6");
            alarmed = false;
        }
    }

    /** Cuts it off from the other nodes, while clients still reach it. Containers only. */
    public void partition() {
        record(ServerChange.PARTITIONED);
        host.setPartitioned(true);
        partitioned = true;
    }

    public void rejoin() {
        if (partitioned) {
            record(ServerChange.REJOINED);
            host.setPartitioned(false);
            partitioned = false;
        }
    }

    /** HAProxy beside this node's cluster, not started yet. It knows the nodes as rabbit1 to rabbit3. Containers only. */
    public Server haproxy(String config) {
        if (!(host instanceof ContainerHost container)) {
            throw new LabException("HAProxy needs the containers back end. Mark the test @NeedsDocker.");
        }
        return Containers.haproxy(new ContainerHost.Peer(container.peer().networkId(), "haproxy"), config);
    }

    /** Undoes every fault on these nodes. */
    public static void healAll(List<Node> nodes) {
        nodes.forEach(Node::thaw);
        nodes.forEach(Node::rejoin);
        startAll(nodes);
        nodes.forEach(Node::clearMemoryAlarm);
    }
}
