package workshop.lab;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.dockerjava.api.model.ContainerPort;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.testcontainers.DockerClientFactory;
import workshop.lab.server.Command;
import workshop.lab.server.Os;
import workshop.lab.server.Ports;

/** Servers listen on loopback alone and end with the JVM that started them. */
@LabTest
class PrivateServersTest {
    /** Starts servers, prints their ports and waits. PostgreSQL is frozen, so it cannot end by itself. */
    static final class Owner {
        public static void main(String[] args) throws Exception {
            Sandbox lab = Sandbox.open(1);
            lab.postgres().freeze();
            System.out.println("ports " + lab.node().port() + " " + lab.redis().port() + " "
                    + lab.postgres().port());
            new CountDownLatch(1).await();
        }
    }

    @Test
    void serversEndWithTheirJvm(Sandbox lab) {
        Child owner = lab.launch("owner", Owner.class).awaitLine("ports ");
        List<Integer> ports = Stream.of(
                        owner.output().replaceAll("(?s).*ports ", "").split(" "))
                .map(Integer::valueOf)
                .toList();
        List<ProcessHandle> processes = owner.handle().descendants().toList();
        assertThat(ports).hasSize(3).noneMatch(Ports::isFree);

        if (!Lab.usesContainers()) {
            assertThat(processes)
                    .anyMatch(process -> process.info().command().orElse("").contains("beam"))
                    .anyMatch(process -> process.info().command().orElse("").endsWith("postgres"));
            owner.handle().destroyForcibly();
        } else {
            owner.ctrlC(); // after kill -9, containers are left to Testcontainers' reaper
        }

        Wait.until("the ports are free", () -> ports.stream().allMatch(Ports::isFree));
        Wait.until(
                "the processes are gone",
                () -> processes.stream()
                        .allMatch(process ->
                                !process.isAlive() || process.info().command().isEmpty()));
    }

    @Test
    void nothingListensBeyondLoopback(Sandbox lab) throws Exception {
        lab.redis();
        lab.postgres();

        List<String> addresses = Lab.usesContainers() ? publishedAddresses(lab) : listeningAddresses();

        assertThat(addresses)
                .hasSizeGreaterThanOrEqualTo(5)
                .allMatch(address -> address.matches("(127\\.0\\.0\\.1|\\[::1]):\\d+"));
    }

    @Test
    void withNoWayToGetABrokerThereIsOneMessageThatNamesTheWays(Sandbox lab) {
        String nowhere = lab.folder().toString();
        Child owner = lab.launch(
                "owner",
                Map.of("WORKSHOP_BACKEND", " Processes", "PATH", nowhere, "XDG_CACHE_HOME", nowhere),
                Owner.class);

        assertThat(owner.awaitExit()).isEqualTo(1);
        assertThat(owner.output()).contains("start Docker");
        assertThat(owner.output()).contains(Os.WINDOWS ? List.of("WSL") : List.of("rabbitmq-server", "micromamba"));
    }

    private static List<String> publishedAddresses(Sandbox lab) {
        List<Integer> ours =
                List.of(lab.node().port(), lab.redis().port(), lab.postgres().port());
        return DockerClientFactory.lazyClient().listContainersCmd().exec().stream()
                .map(container -> Stream.of(container.getPorts())
                        .filter(port -> port.getPublicPort() != null)
                        .toList())
                .filter(ports ->
                        ports.stream().map(ContainerPort::getPublicPort).anyMatch(ours::contains))
                .flatMap(ports -> ports.stream().map(port -> port.getIp() + ":" + port.getPublicPort()))
                .toList();
    }

    /** Asks ss on Linux and lsof elsewhere. */
    private static List<String> listeningAddresses() {
        boolean linux = Files.exists(Path.of("/proc/net/tcp"));
        String table = Command.run(
                linux
                        ? new ProcessBuilder("ss", "-Hltnp")
                        : new ProcessBuilder("lsof", "-nP", "-iTCP", "-sTCP:LISTEN"));
        List<String> addresses = new ArrayList<>();
        ProcessHandle.current()
                .descendants()
                .forEach(process -> table.lines()
                        .filter(line -> line.contains(linux ? "pid=" + process.pid() + "," : " " + process.pid() + " "))
                        .forEach(line -> addresses.add(line.split("\\s+", -1)[linux ? 3 : 8])));
        return addresses;
    }
}
