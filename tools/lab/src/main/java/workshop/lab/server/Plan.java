package workshop.lab.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Which servers to make.
 *
 * @param dataFolder where data is kept between runs, on the standard ports; null for throwaway servers on free ports
 * @param forLessons whether the broker has the lessons' plugins, and refuses what RabbitMQ 4.3 refuses
 */
public record Plan(int nodes, @Nullable Path dataFolder, boolean forLessons) {
    /** For rabbitmqctl, whose idle threads would spin. RabbitMQ sets these for the server itself. */
    static final String NO_BUSY_WAITING = "+sbwt none +sbwtdcpu none +sbwtdio none";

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
        return forLessons ? file("enabled_plugins") : "[rabbitmq_management].";
    }

    Postgres.Login postgresLogin() {
        return dataFolder == null ? Postgres.PRIVATE : Postgres.KEPT;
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
        List<String> lines = new ArrayList<>(file("common.conf").lines().toList());
        if (forLessons) {
            lines.addAll(file("lessons.conf").lines().toList());
        } else { // an audited program may use these, on any version
            lines.add("deprecated_features.permit.transient_nonexcl_queues = true");
            lines.add("deprecated_features.permit.global_qos = true");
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

    String advancedConfig() {
        return file("advanced.config");
    }

    /** Settings that rabbitmq.conf has no key for, or not in every version. An unknown key there stops the boot. */
    String erlangArguments() {
        List<String> settings = new ArrayList<>();
        if (nodes > 1) {
            // A quorum queue reports its figures on a tick of its own, by default every 5 seconds.
            settings.add("-rabbit quorum_tick_interval 1000");
            // From 4.3 it waits for the consumers of a lost node, by default for a minute.
            settings.add("-rabbit consumer_disconnected_timeout 1000");
        }
        if (dataFolder == null && forLessons) {
            // A dead letter whose target has no leader is tried again, by default after three minutes.
            settings.add("-rabbit dead_letter_worker_publisher_confirm_timeout 10000");
        }
        return String.join(" ", settings);
    }

    /** compose.yaml reads the same files. */
    private static String file(String name) {
        try (InputStream text = Objects.requireNonNull(Plan.class.getResourceAsStream(name), name)) {
            return new String(text.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new LabException("Could not read " + name + ": " + e, e);
        }
    }
}
