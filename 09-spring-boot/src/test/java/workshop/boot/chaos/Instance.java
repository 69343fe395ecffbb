package workshop.boot.chaos;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionException;
import workshop.boot.Http;
import workshop.lab.Child;
import workshop.lab.Fault;
import workshop.lab.Link;
import workshop.lab.Network;
import workshop.lab.Sandbox;
import workshop.lab.server.Ports;

/** One process of a service. It keeps its port when it is started again. */
final class Instance {
    final Http http = new Http(Ports.free());
    private final Sandbox lab;
    private final String name;
    private final Class<?> main;
    private final Map<String, String> settings;
    private Child process;

    Instance(Sandbox lab, String name, Class<?> main, Network toBroker, Link toDatabase) {
        this.lab = lab;
        this.name = name;
        this.main = main;
        settings = Map.of(
                "RABBITMQ_URL", lab.url(toBroker),
                "SPRING_DATASOURCE_URL", lab.postgresUrl(toDatabase.port()),
                "SERVER_PORT", Integer.toString(http.port()),
                "LOGGING_LEVEL_WORKSHOP_BOOT", "warn");
        launch();
    }

    Fault kill() {
        return Fault.kill(name, process, this::launch);
    }

    /** Nothing starts an instance that has ended by itself: that fails the run. */
    boolean isReady() {
        if (!process.isAlive()) {
            throw new AssertionError(name + " has ended by itself. " + this);
        }
        try {
            return http.isUp("readiness");
        } catch (CompletionException notListeningYet) {
            return false;
        }
    }

    private void launch() {
        process = lab.launch(name, settings, main);
    }

    @Override
    public String toString() {
        List<String> lines = process.lines();
        return "\nThe last lines of " + name + ":\n"
                + String.join("\n", lines.subList(Math.max(0, lines.size() - 8), lines.size()));
    }
}
