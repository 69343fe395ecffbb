package workshop.lab.server;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Which servers to make.
 *
 * @param dataFolder where data is kept between runs, on the standard ports; null for throwaway servers on free ports
 * @param forLessons whether the broker has the lessons' plugins, and refuses what RabbitMQ 4.3 refuses
 */
public record Plan(int nodes, @Nullable Path dataFolder, boolean forLessons) {
    public Plan(int nodes, @Nullable Path dataFolder) {
        this(nodes, dataFolder, /* forLessons= */ true);
    }

    /** One throwaway node that treats clients as RabbitMQ 4.2 does by default. */
    public static Plan withDefaults() {
        return new Plan(1, null, /* forLessons= */ false);
    }

    public static Plan throwaway(int nodes) {
        return new Plan(nodes, null);
    }

    String plugins() {
        return forLessons ? "[rabbitmq_management,rabbitmq_prometheus,rabbitmq_tracing]." : "[rabbitmq_management].";
    }

    int port(int standard) {
        return dataFolder == null ? Ports.free() : Ports.require(standard);
    }

    /** The standard AMQP ports are left for the links of {@code ./workshop up}. */
    Node.Ports ports(int index) {
        return new Node.Ports(Ports.free(), port(15_672 + index), port(15_692 + index));
    }

    /** Names a node's stored data, so it must never change. */
    String label(int index) {
        return nodes == 1 ? "rabbit" : "rabbit" + (index + 1);
    }

    /** The part of rabbitmq.conf that both back ends share. */
    List<String> config(IntFunction<String> nodeName) {
        List<String> lines = new ArrayList<>(List.of(
                // By default an idle HTTP connection is closed after 5 seconds, perhaps just as a client reuses it.
                "management.tcp.request_timeout = 3600000", "collect_statistics_interval = 500"));
        // RabbitMQ 4.3 refuses these by default, so the lessons must not use them. An audited program may, on any
        // version.
        lines.add("deprecated_features.permit.transient_nonexcl_queues = " + !forLessons);
        lines.add("deprecated_features.permit.global_qos = " + !forLessons);
        for (String section : List.of("global", "basic", "detailed")) {
            // The management API's figures are as fresh as its finest samples, by default 5 seconds.
            lines.add("management.sample_retention_policies." + section + ".minute = 1");
            lines.add("management.sample_retention_policies." + section + ".hour = 10");
        }
        if (nodes > 1) {
            // With no name, a node looks up its own host in each handshake, which hangs in a partitioned container.
            lines.add("cluster_name = workshop");
            lines.add("net_ticktime = 8");
            lines.add("raft.adaptive_failure_detector.poll_interval = 1000");
            lines.add("cluster_formation.peer_discovery_backend = classic_config");
            lines.add("cluster_formation.discovery_retry_interval = 200");
            lines.add("cluster_formation.discovery_retry_limit = 300");
            for (int i = 0; i < nodes; i++) {
                lines.add("cluster_formation.classic_config.nodes." + (i + 1) + " = " + nodeName.apply(i));
            }
        }
        return lines;
    }

    /** Settings that rabbitmq.conf has no key for, or not in every version. An unknown key there stops the boot. */
    String erlangArguments() {
        // Before 4.3, consumer timeouts are checked on this tick, by default once a minute.
        String always = "-rabbit channel_tick_interval 200";
        // A quorum queue reports its figures on a tick of its own, by default every 5 seconds. From 4.3 it also waits
        // for
        // the consumers of a lost node, by default for a minute, before it hands their messages to others.
        String inACluster = " -rabbit quorum_tick_interval 1000 -rabbit consumer_disconnected_timeout 1000";
        return nodes > 1 ? always + inACluster : always;
    }
}
