package workshop.lab.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import workshop.lab.Child;

/** Where servers cannot be had, the lab says why, and what mends it. The engine and the installer are stand-ins. */
class NoServersTest {
    private final List<String> pulls = new CopyOnWriteArrayList<>();

    @TempDir
    Path folder;

    /** Asks twice, as the second test of a build would. */
    static final class Prepare {
        public static void main(String[] args) {
            for (int attempt = 0; attempt < 2; attempt++) {
                try {
                    System.out.println(Backend.choose().prepare());
                } catch (LabException e) {
                    System.out.println(e.getMessage());
                }
            }
        }
    }

    @Test
    void aReaperThatCannotBePulledIsTriedOnce() throws IOException {
        String output = onEngine(Map.of("TESTCONTAINERS_RYUK_DISABLED", "false"));

        assertThat(output)
                .contains("Installing testcontainers/ryuk:", "Docker could not pull testcontainers/ryuk:")
                .contains("no route to the registry")
                .contains("TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX", "TESTCONTAINERS_RYUK_DISABLED=true");
        assertThat(pulls).hasSize(1);
    }

    @Test
    void imagesComeFromTheMirror() throws IOException {
        String output = onEngine(Map.of("TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX", "mirror.example.com/hub/"));

        assertThat(output)
                .contains("Installing mirror.example.com/hub/rabbitmq:", "Installing mirror.example.com/hub/redis:")
                .contains("on the Docker engine");
        assertThat(pulls).allMatch(request -> request.contains("mirror.example.com"));
    }

    @Test
    void aPullThatStallsIsGivenUp() throws IOException {
        String output =
                onEngine(Map.of("WORKSHOP_RABBITMQ_IMAGE", "stalls:1", "TESTCONTAINERS_PULL_PAUSE_TIMEOUT", "1"));

        assertThat(output).contains("could not pull stalls:1: nothing came for 1 s");
    }

    @Test
    void anInstallerThatFailsIsQuotedAndRunOnce() throws IOException {
        String output = withInstaller("echo run >>runs; echo 'Could not resolve host'; exit 1");

        if (Os.WINDOWS) {
            assertThat(output).contains("Docker").doesNotContain("micromamba");
        } else {
            assertThat(output).contains("micromamba could not install", "Could not resolve host", ".condarc");
            assertThat(folder.resolve("runs")).hasContent("run");
        }
    }

    @Test
    void anInstallationThatLacksAProgramIsMadeAgainWithoutPostgres() throws IOException {
        Path prefix = Files.createDirectories(folder.resolve("rabbitmq-workshop/rabbitmq-4.2.5-redis-8.8.0"));
        Files.createFile(prefix.resolve(".complete"));

        String output = withInstaller("""
                echo "$@" >asked
                command -p mkdir -p "$4/bin" "$4/lib/rabbitmq/sbin" && cd "$4"
                for file in bin/erl bin/epmd bin/redis-server lib/rabbitmq/sbin/rabbitmq-server \\
                  lib/rabbitmq/sbin/rabbitmq-defaults; do : >$file && command -p chmod +x $file; done""");

        if (Os.WINDOWS) {
            assertThat(output).contains("Docker").doesNotContain("micromamba");
        } else {
            assertThat(output)
                    .containsOnlyOnce("Installing RabbitMQ and Redis into")
                    .contains("installed in " + prefix);
            assertThat(folder.resolve("asked")).content().contains("rabbitmq").doesNotContain("postgres");
        }
    }

    private String withInstaller(String script) throws IOException {
        Path installer = Files.writeString(folder.resolve("micromamba"), "#!/bin/sh\n" + script + "\n");
        installer.toFile().setExecutable(true);
        String here = folder.toString();
        return prepare(Map.of("WORKSHOP_BACKEND", "processes", "PATH", here, "XDG_CACHE_HOME", here));
    }

    private String onEngine(Map<String, String> settings) throws IOException {
        HttpServer engine = HttpServer.create(Ports.address(0), 0);
        engine.createContext("/", this::answerAsAnEngine);
        engine.start();
        try {
            Map<String, String> all = new HashMap<>(Map.of(
                    "WORKSHOP_BACKEND", "containers",
                    "DOCKER_HOST",
                            "tcp://" + Ports.HOST + ":" + engine.getAddress().getPort(),
                    "DOCKER_TLS_VERIFY", "0",
                    "DOCKER_CONFIG", folder.toString(),
                    "TESTCONTAINERS_RYUK_DISABLED", "true",
                    "WORKSHOP_RABBITMQ_IMAGE", "",
                    "WORKSHOP_REDIS_IMAGE", "",
                    "TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX", ""));
            all.putAll(settings);
            return prepare(all);
        } finally {
            engine.stop(0);
        }
    }

    /** It has no image. It fails to pull Ryuk, stalls on "stalls", and pulls any other. */
    private void answerAsAnEngine(HttpExchange exchange) throws IOException {
        String request = exchange.getRequestURI().toString();
        if (request.contains("/images/create")) {
            pulls.add(request);
            if (request.contains("ryuk")) {
                reply(exchange, 500, "{\"message\":\"no route to the registry\"}");
            } else if (request.contains("stalls")) {
                exchange.sendResponseHeaders(200, 0);
            } else {
                reply(exchange, 200, "{\"status\":\"Status: Downloaded newer image\"}");
            }
        } else if (request.contains("/images/")) {
            reply(exchange, 404, "{\"message\":\"No such image\"}");
        } else if (request.contains("/info") || request.contains("/version")) {
            reply(exchange, 200, "{\"OSType\":\"linux\",\"MemTotal\":1,\"Version\":\"28.0.0\"}");
        } else {
            reply(exchange, 200, "[]");
        }
    }

    private static void reply(HttpExchange exchange, int status, String json) throws IOException {
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(json.getBytes(UTF_8));
        exchange.close();
    }

    private String prepare(Map<String, String> environment) {
        List<String> command = Child.javaCommand(Prepare.class, List.of("-Duser.home=" + folder), List.of());
        try (Child child = new Child("prepare", command, environment, folder)) {
            return child.awaitSuccess().output();
        }
    }
}
