package workshop.lab.server;

import static java.util.concurrent.TimeUnit.SECONDS;
import static workshop.lab.server.ContainerHost.docker;

import com.github.dockerjava.api.exception.ConflictException;
import com.github.dockerjava.api.exception.NotFoundException;
import com.github.dockerjava.api.model.Container;
import com.github.dockerjava.api.model.Network;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.images.RemoteDockerImage;
import org.testcontainers.utility.DockerImageName;
import workshop.lab.Wait;

/** The Docker engine, or whatever answers in its place. */
final class Engine {
    private static final int SECONDS_TO_ANSWER = 45;

    /** One search for each JVM, so that an engine which hangs costs one wait, and not one for each test. */
    private static @Nullable CompletableFuture<Void> search;

    private Engine() {}

    /** Testcontainers' own isDockerAvailable also starts its reaper, and so mixes up two different failures. */
    static synchronized boolean answers() {
        if (search == null) {
            search = CompletableFuture.runAsync(
                            DockerClientFactory.instance()::getTransportConfig, Engine::inBackground)
                    .orTimeout(SECONDS_TO_ANSWER, SECONDS);
        }
        if (!Wait.upTo(Duration.ofSeconds(10), search::isDone)) {
            System.err.println("Waiting for the Docker engine ...");
        }
        try {
            search.join();
            return true;
        } catch (CompletionException e) {
            if (e.getCause() instanceof TimeoutException) {
                throw new LabException("The Docker engine is there, but gave no answer in " + SECONDS_TO_ANSWER
                        + " s.\nNext: restart it, or set WORKSHOP_BACKEND=processes");
            }
            return false;
        }
    }

    /** This starts Ryuk, the container that removes ours if this JVM is killed. */
    static void connect() {
        try {
            DockerClientFactory.instance().client();
        } catch (RuntimeException e) {
            throw LabException.explaining(
                    e,
                    "Docker could not start Testcontainers' reaper, Ryuk",
                    "set TESTCONTAINERS_RYUK_DISABLED=true, or see docs/setup.md#podman-and-colima");
        }
    }

    /** Pulls the image unless it is here, and returns its name with the prefix of a mirror. */
    static String fetch(DockerImageName image) {
        try {
            return new RemoteDockerImage(image).get();
        } catch (RuntimeException e) {
            throw LabException.explaining(e, "Docker could not pull " + image, "see docs/setup.md#mirrors");
        }
    }

    /** Removes the containers and networks with that label. Named volumes stay. */
    static void removeAll(String label, String value) {
        for (Container container : labelled(label, value)) {
            unlessGone(docker().removeContainerCmd(container.getId()).withForce(true)::exec);
        }
        Wait.upTo(Duration.ofSeconds(30), () -> labelled(label, value).isEmpty());
        for (Network network : docker().listNetworksCmd().exec()) {
            if (network.getLabels() != null && value.equals(network.getLabels().get(label))) {
                unlessGone(docker().removeNetworkCmd(network.getId())::exec);
            }
        }
    }

    private static void unlessGone(Runnable removal) {
        try {
            removal.run();
        } catch (NotFoundException | ConflictException reaperWasFirst) {
            // it is gone, or about to go
        }
    }

    private static List<Container> labelled(String label, String value) {
        return docker().listContainersCmd()
                .withShowAll(true)
                .withLabelFilter(Map.of(label, value))
                .exec();
    }

    private static void inBackground(Runnable job) {
        Thread thread = new Thread(job, "find-docker");
        thread.setDaemon(true);
        thread.start();
    }
}
