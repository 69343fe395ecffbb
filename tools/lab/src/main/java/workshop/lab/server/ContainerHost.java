package workshop.lab.server;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.ContainerNetwork;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.Container.ExecResult;
import org.testcontainers.containers.ExecConfig;
import org.testcontainers.containers.GenericContainer;
import workshop.lab.Wait;

/** A server as a container. It is created once; a restart reuses it, with its data and its port bindings. */
final class ContainerHost implements Host {
    /** A container's name on the network that carries only the traffic between nodes. */
    record Peer(String networkId, String hostName) {
        void connect(String containerId) {
            docker().connectToNetworkCmd()
                    .withNetworkId(networkId)
                    .withContainerId(containerId)
                    .withContainerNetwork(new ContainerNetwork().withAliases(hostName))
                    .exec();
        }
    }

    private final GenericContainer<?> container;
    private final @Nullable Peer peer;

    ContainerHost(GenericContainer<?> container, @Nullable Peer peer) {
        this.container = container;
        this.peer = peer;
        Shutdown.add(container::stop);
    }

    static DockerClient docker() {
        return DockerClientFactory.lazyClient();
    }

    Peer peer() {
        return Objects.requireNonNull(peer, "this needs a node of a cluster");
    }

    @Override
    public void launch() {
        if (container.getContainerId() != null) {
            docker().startContainerCmd(container.getContainerId()).exec();
            return;
        }
        try {
            container.start();
        } catch (RuntimeException e) {
            throw LabException.explaining(
                    e, "Docker could not start a container", "see docs/setup.md, or set WORKSHOP_BACKEND=processes");
        }
    }

    @Override
    public boolean isAlive() {
        return container.isRunning();
    }

    @Override
    public void end(boolean cleanly) {
        if (cleanly) {
            docker().stopContainerCmd(container.getContainerId())
                    .withTimeout(30)
                    .exec();
        } else {
            docker().killContainerCmd(container.getContainerId()).exec();
        }
        Wait.upTo(Duration.ofSeconds(30), () -> !isAlive());
    }

    @Override
    public void setFrozen(boolean frozen) {
        if (frozen) {
            docker().pauseContainerCmd(container.getContainerId()).exec();
        } else {
            docker().unpauseContainerCmd(container.getContainerId()).exec();
        }
    }

    @Override
    public void setPartitioned(boolean partitioned) {
        Peer node = peer();
        if (partitioned) {
            docker().disconnectFromNetworkCmd()
                    .withNetworkId(node.networkId())
                    .withContainerId(container.getContainerId())
                    .exec();
        } else {
            node.connect(container.getContainerId());
        }
    }

    @Override
    public String run(List<String> command) {
        try {
            // As root, a tool could leave files that the server cannot read.
            ExecResult result = container.execInContainer(ExecConfig.builder()
                    .user("rabbitmq")
                    .command(command.toArray(String[]::new))
                    .build());
            if (result.getExitCode() != 0) {
                throw new LabException("A command failed:\n" + result.getStdout() + result.getStderr());
            }
            return result.getStdout();
        } catch (IOException | InterruptedException e) {
            throw new LabException("Could not run " + command.get(0) + ": " + e, e);
        }
    }

    /** The engine's disk may be in a virtual machine, so this goes by what the server has logged since it started. */
    @Override
    public void requireDiskSpace() {
        String log = log();
        int lastGoodNews =
                Math.max(log.lastIndexOf("Starting RabbitMQ"), log.lastIndexOf("disk resource limit alarm cleared"));
        if (log.indexOf("disk resource limit alarm set", lastGoodNews) >= 0
                || (!isAlive() && log.contains("No space left on device"))) {
            throw new LabException("The disk of the Docker engine is full.\nNext: free some space;"
                    + " docker system df shows what takes it");
        }
    }

    @Override
    public String log() {
        return container.getLogs();
    }
}
