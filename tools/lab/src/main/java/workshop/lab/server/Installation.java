package workshop.lab.server;

import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the server programs on PATH, or installs them once from conda-forge. */
public final class Installation {
    private static final String OLDEST_RABBIT = "4.1.3";
    private static final CondaPrefix BROKER = new CondaPrefix(
            "RabbitMQ and Redis",
            userCache(),
            List.of("rabbitmq-server=4.2.5", "redis-server=8.8.0"),
            List.of("lib/rabbitmq/sbin/rabbitmq-server", "bin/erl", "bin/epmd", "bin/redis-server"));
    private static final String WAYS_TO_GET_POSTGRES = """
            This needs a real PostgreSQL, and found no way to get one. Any of these will do:
              - start Docker;
              - put the folder with postgres and initdb on PATH;
              - put micromamba, mamba or conda on PATH, and it is installed for you.
            See docs/setup.md.""";

    private Installation() {}

    /** A value for PATH on which {@code rabbitmq-server}, its tools and Erlang are found. */
    public static String rabbitPath() {
        String path = System.getenv().getOrDefault("PATH", "");
        return rabbitOnPath()
                .map(scripts -> scripts + File.pathSeparator + path)
                .orElseGet(() -> {
                    Path prefix = withoutSpaces(installed());
                    return String.join(
                            File.pathSeparator,
                            prefix + "/lib/rabbitmq/sbin",
                            prefix + "/bin",
                            path,
                            "/usr/bin",
                            "/bin");
                });
    }

    /** RabbitMQ's scripts split their own path at spaces, so they are called through a link. */
    private static Path withoutSpaces(Path prefix) {
        try {
            return Files.createSymbolicLink(Leash.temporaryFolder().resolve("servers"), prefix);
        } catch (IOException e) {
            throw new LabException("Could not link to " + prefix + ": " + e, e);
        }
    }

    static Path redisServer() {
        return onPath("redis-server").orElseGet(() -> installed().resolve("bin/redis-server"));
    }

    /** The folder of {@code postgres} and {@code initdb}. PATH comes last, since what it has is often years old. */
    static Path postgresPrograms() {
        // Root runs the server as another user, who cannot look into root's home.
        Path cache = isRoot() ? Path.of("/var/cache") : userCache();
        CondaPrefix postgres =
                new CondaPrefix("PostgreSQL", cache, List.of("postgresql=18.6"), List.of("bin/postgres", "bin/initdb"));
        if (postgres.isInstalled() || CondaPrefix.installer().isPresent()) {
            return postgres.install(WAYS_TO_GET_POSTGRES, prefix -> {}).resolve("bin");
        }
        return onPath("initdb")
                .map(initdb -> initdb.toAbsolutePath().resolveSibling(""))
                .filter(folder -> Files.isExecutable(folder.resolve("postgres")))
                .orElseThrow(() -> new LabException(WAYS_TO_GET_POSTGRES));
    }

    static boolean isRoot() {
        return System.getProperty("user.name").equals("root");
    }

    /** Installs RabbitMQ and Redis if need be, and says where they are. */
    static String prepare() {
        return rabbitOnPath().isPresent() && onPath("redis-server").isPresent()
                ? "rabbitmq-server and redis-server on PATH"
                : "installed in " + installed();
    }

    /** The folder of a new enough RabbitMQ's scripts. What is on PATH is often a wrapper that insists on a system user. */
    private static Optional<Path> rabbitOnPath() {
        return onPath("rabbitmq-server").flatMap(found -> {
            try {
                Path beside = found.toRealPath().resolveSibling("");
                Path scripts = Stream.of(beside, Path.of("/usr/lib/rabbitmq/bin"))
                        .filter(folder -> Files.exists(folder.resolve("rabbitmq-env")))
                        .findFirst()
                        .orElse(beside);
                // Read the version from file names. "rabbitmqctl version" would leave an epmd on every interface.
                Path plugins = scripts.resolve("rabbitmqctl").toRealPath().resolveSibling("../plugins");
                return isNewEnough(plugins) ? Optional.of(scripts) : Optional.empty();
            } catch (IOException unusable) {
                return Optional.empty();
            }
        });
    }

    /** Whether a RabbitMQ with this folder of plugins is at least the oldest version that the workshop supports. */
    static boolean isNewEnough(Path plugins) throws IOException {
        try (Stream<Path> folders = Files.list(plugins)) {
            return folders.map(folder -> folder.getFileName().toString())
                    .filter(name -> name.matches("rabbit-\\d+(\\.\\d+)+([-+]\\w.*)?"))
                    .map(name -> Version.parse(name.substring("rabbit-".length())))
                    .anyMatch(version -> version.compareTo(Version.parse(OLDEST_RABBIT)) >= 0);
        }
    }

    private static Path installed() {
        return BROKER.install(Backend.WAYS_TO_GET_A_BROKER, prefix -> {
            Path defaults = prefix.resolve("lib/rabbitmq/sbin/rabbitmq-defaults"); // has the prefix unquoted
            Files.writeString(
                    defaults, Files.readString(defaults).replaceFirst("(?m)^SYS_PREFIX=(.*)", "SYS_PREFIX=\"$1\""));
        });
    }

    private static Path userCache() {
        return Path.of(System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"));
    }

    static Optional<Path> onPath(String program) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
    }
}
