package workshop.lab.server;

import java.io.File;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the server programs on PATH, or else installs them once from conda-forge into the user's cache folder. */
public final class Installation {
    private static final String RABBITMQ = "rabbitmq-server=4.2.5";
    private static final String REDIS = "redis-server=8.8.0";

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

    /** Where the servers would come from, without installing anything. Empty if there is no way. */
    public static Optional<String> source() {
        if (rabbitOnPath().isPresent() && onPath("redis-server").isPresent()) {
            return Optional.of("rabbitmq-server and redis-server on PATH");
        }
        return Files.exists(doneMark())
                ? Optional.of("installed in " + prefix())
                : installer().map(tool -> "to be installed on first use by " + tool.getFileName());
    }

    /** The folder of RabbitMQ 4's own scripts. What is on PATH is often a wrapper that insists on a system user. */
    private static Optional<Path> rabbitOnPath() {
        return onPath("rabbitmq-server").flatMap(found -> {
            try {
                Path beside = found.toRealPath().resolveSibling("");
                Path scripts = Stream.of(beside, Path.of("/usr/lib/rabbitmq/bin"))
                        .filter(folder -> Files.exists(folder.resolve("rabbitmq-env")))
                        .findFirst()
                        .orElse(beside);
                // By its files: "rabbitmqctl version" would leave an epmd behind, listening on every interface.
                Path plugins = scripts.resolve("rabbitmqctl").toRealPath().resolveSibling("../plugins");
                try (DirectoryStream<Path> version4 = Files.newDirectoryStream(plugins, "rabbit-4.*")) {
                    return version4.iterator().hasNext() ? Optional.of(scripts) : Optional.empty();
                }
            } catch (IOException unusable) {
                return Optional.empty();
            }
        });
    }

    private static synchronized Path installed() {
        if (Files.exists(doneMark())) {
            return prefix();
        }
        Path installer = installer().orElseThrow(() -> new LabException(Backend.WAYS_TO_GET_A_BROKER));
        try {
            Path lockFile = Files.createDirectories(prefix().resolveSibling("")).resolve("install.lock");
            try (FileChannel lock = FileChannel.open(lockFile, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
                lock.lock();
                if (!Files.exists(doneMark())) {
                    System.err.println(
                            "Installing RabbitMQ and Redis into " + prefix() + " (once, about a minute) ...");
                    Command.run(new ProcessBuilder("rm", "-rf", prefix().toString())); // an interrupted attempt
                    Command.run(new ProcessBuilder(List.of(
                            installer.toString(),
                            "create",
                            "-y",
                            "-p",
                            prefix().toString(),
                            "--override-channels",
                            "-c",
                            "conda-forge",
                            RABBITMQ,
                            REDIS)));
                    Path defaults = prefix().resolve("lib/rabbitmq/sbin/rabbitmq-defaults"); // has the prefix unquoted
                    Files.writeString(
                            defaults,
                            Files.readString(defaults).replaceFirst("(?m)^SYS_PREFIX=(.*)", "SYS_PREFIX=\"$1\""));
                    Files.createFile(doneMark());
                }
            }
            return prefix();
        } catch (IOException e) {
            throw new LabException("Could not install the servers into " + prefix() + ": " + e, e);
        }
    }

    private static Path prefix() {
        String cache = System.getenv().getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache");
        return Path.of(cache, "rabbitmq-workshop", (RABBITMQ + "-" + REDIS).replace("-server=", "-"))
                .toAbsolutePath();
    }

    private static Path doneMark() {
        return prefix().resolve(".complete");
    }

    private static Optional<Path> installer() {
        return Stream.of("micromamba", "mamba", "conda")
                .flatMap(name -> onPath(name).stream())
                .findFirst();
    }

    private static Optional<Path> onPath(String program) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder, program))
                .filter(Files::isExecutable)
                .findFirst();
    }
}
