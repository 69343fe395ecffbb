package workshop.lab;

import com.rabbitmq.http.client.HttpException;
import com.rabbitmq.http.client.HttpServerException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import workshop.lab.server.Backend;
import workshop.lab.server.LabException;
import workshop.lab.server.Management;
import workshop.lab.server.Node;
import workshop.lab.server.Plan;
import workshop.lab.server.Postgres;
import workshop.lab.server.Server;

/** This JVM's private servers, each started on first use. They are never the ones at {@code RABBITMQ_URL}. */
public final class Lab {
    private static final Map<Integer, List<Node>> clusters = new HashMap<>();
    private static final Map<Integer, List<String>> unusedVhosts = new HashMap<>();
    private static final Map<Integer, Integer> restartsSeen = new HashMap<>();
    private static final List<String> unusedDatabases = new ArrayList<>();
    /** Locks of their own, so that PostgreSQL can boot beside RabbitMQ. */
    private static final Object backendLock = new Object();

    private static final Object postgresLock = new Object();
    private static int vhostsCreated;
    private static @Nullable String spareVhost;
    private static @Nullable Backend backend;
    private static @Nullable Server redis;
    private static @Nullable Postgres postgres;

    private Lab() {}

    public static Backend backend() {
        synchronized (backendLock) {
            if (backend == null) {
                backend = Backend.choose();
            }
            return backend;
        }
    }

    public static boolean usesContainers() {
        return backend().name().equals("containers");
    }

    /** The shared broker of that many nodes, running and free of faults. */
    public static synchronized List<Node> rabbit(int size) {
        List<Node> nodes = clusters.computeIfAbsent(size, n -> backend().rabbit(Plan.throwaway(n)));
        Node.healAll(nodes);
        if (size > 1) {
            for (Node node : nodes) {
                Wait.until(node + " sees the whole cluster", () -> runningNodesSeenBy(node) == size);
            }
        }
        deleteUnusedVhosts(nodes);
        // After a restart the dead-letter workers start again, and we may just have deleted their queues.
        int restarts = nodes.stream().mapToInt(node -> node.launches() - 1).sum();
        if (restarts > restartsSeen.getOrDefault(size, 0)) {
            nodes.get(0).reviveDeadLettering();
            restartsSeen.put(size, restarts);
        }
        return nodes;
    }

    /** For a pause between tests: does what the next test on a single node would begin with. */
    public static synchronized void prepareNextTest() {
        List<Node> single = clusters.get(1);
        try {
            if (single != null && single.get(0).isServing()) {
                deleteUnusedVhosts(single);
                spareVhost = takeVhost(single);
            }
        } catch (HttpException | LabException e) {
            // The next test tries again, and reports what is wrong with the server.
        }
    }

    /** A virtual host that no test has used. */
    static synchronized String takeVhost(List<Node> nodes) {
        String spare = spareVhost;
        if (spare != null && nodes.size() == 1) {
            spareVhost = null;
            return spare;
        }
        String vhost = "test-" + ++vhostsCreated;
        nodes.get(0).management().createVhost(vhost); // also grants its creator, guest, every permission
        return vhost;
    }

    private static void deleteUnusedVhosts(List<Node> nodes) {
        List<String> unused = unusedVhosts.computeIfAbsent(nodes.size(), n -> new ArrayList<>());
        unused.forEach(vhost -> deleteVhost(nodes, vhost));
        unused.clear();
    }

    /**
     * A node that was frozen or cut off may still take itself for the leader of the metadata store. It then accepts the
     * request, is deposed, and never answers. By the second request it knows the new leader.
     */
    private static void deleteVhost(List<Node> nodes, String vhost) {
        Node node = nodes.get(0);
        if (nodes.size() > 1) {
            try {
                Management.client(node.managementUrl(), "guest", "guest", Duration.ofSeconds(20))
                        .deleteVhost(vhost);
                return;
            } catch (HttpException e) {
                if (!e.isTimeout()) {
                    throw e;
                }
            }
        }
        node.management().deleteVhost(vhost);
    }

    /** Has the virtual host deleted before the next test. It cannot be done now, since the broker may be down. */
    static synchronized void discardVhost(List<Node> nodes, String vhost) {
        unusedVhosts.computeIfAbsent(nodes.size(), n -> new ArrayList<>()).add(vhost);
    }

    public static synchronized Server redis() {
        if (redis == null) {
            redis = backend().redis(Plan.throwaway(0));
        }
        redis.start();
        return redis;
    }

    public static Postgres postgres() {
        synchronized (postgresLock) {
            if (postgres == null) {
                postgres = backend().postgres(Plan.throwaway(0));
            }
            postgres.start();
            unusedDatabases.forEach(postgres::dropDatabase);
            unusedDatabases.clear();
            return postgres;
        }
    }

    /** Dropped before the next test that uses PostgreSQL. */
    static void discardDatabase(String name) {
        synchronized (postgresLock) {
            unusedDatabases.add(name);
        }
    }

    private static long runningNodesSeenBy(Node node) {
        try {
            return node.management().getNodes().stream()
                    .filter(peer -> peer.isRunning())
                    .count();
        } catch (HttpServerException peerIsStillJoining) {
            return 0;
        }
    }
}
