package workshop.lab.server;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** A way to get real servers. What it returns is not started yet, and ends with this JVM. */
public interface Backend {
    String WAYS_TO_GET_A_BROKER = Os.WINDOWS ? """
            The workshop needs a real RabbitMQ. On Windows it gets one only from Docker.
            Next: start Docker Desktop, and leave WORKSHOP_BACKEND unset. Or work in WSL. See docs/setup.md.""" : """
            The workshop needs a real RabbitMQ, and found no way to get one. Any of these will do:
              - start Docker;
              - put rabbitmq-server, 4.1.3 or newer, and redis-server on PATH;
              - put micromamba, mamba or conda on PATH, and the servers are installed for you.
            See docs/setup.md.""";

    /** The value of {@code WORKSHOP_BACKEND} that selects it. */
    String name();

    /** Pulls or installs RabbitMQ and Redis unless that is done, and says where they are. Throws if they cannot run. */
    String prepare();

    List<Node> rabbit(Plan plan);

    Server redis(Plan plan);

    /** The first call on a machine installs it, or its start pulls the image. */
    Postgres postgres(Plan plan);

    /** Ends the servers that a killed JVM has left on this data. The caller must hold its {@link DataLock}. */
    void endLeftovers(Plan plan);

    /** The back end that {@code WORKSHOP_BACKEND} names, or else containers if a Docker engine answers. */
    static Backend choose() {
        String wanted = System.getenv().getOrDefault("WORKSHOP_BACKEND", "").strip();
        return switch (wanted.toLowerCase(Locale.ROOT)) {
            case "processes" -> new Processes();
            case "containers" -> {
                if (!Engine.answers()) {
                    throw new LabException(
                            Os.WINDOWS
                                    ? WAYS_TO_GET_A_BROKER
                                    : "WORKSHOP_BACKEND is 'containers', but no Docker engine answers.\nNext: start"
                                            + " Docker, set DOCKER_HOST, or unset WORKSHOP_BACKEND. See docs/setup.md");
                }
                yield new Containers();
            }
            case "" -> dockerMayBeInstalled() && Engine.answers() ? new Containers() : new Processes();
            default -> throw new LabException("WORKSHOP_BACKEND is '" + wanted + "'. Use 'containers' or 'processes'.");
        };
    }

    /** A quick look first, because Testcontainers takes about a second to find that there is no engine. */
    private static boolean dockerMayBeInstalled() {
        String home = System.getProperty("user.home");
        return System.getenv("DOCKER_HOST") != null
                || !System.getProperty("os.name").equals("Linux")
                || Stream.of(
                                Path.of("/var/run/docker.sock"),
                                Path.of(System.getenv().getOrDefault("XDG_RUNTIME_DIR", home), "docker.sock"),
                                Path.of(home, ".docker", "run"),
                                Path.of(home, ".docker", "desktop"),
                                Path.of(home, ".testcontainers.properties"))
                        .anyMatch(Files::exists);
    }
}
