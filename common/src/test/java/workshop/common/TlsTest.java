package workshop.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLServerSocket;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import workshop.common.DeadEndsTest.DeadEnd;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.server.Command;

/** The real servers behind a link that ends TLS with a certificate for "localhost" alone. */
@LabTest
class TlsTest {
    private static final String PASSWORD = "changeit";

    private static Path store;
    private static SSLContext tls;

    @Test
    void theCertificateAndTheHostNameAreVerified(Sandbox lab) throws Exception {
        Sample.declare(lab.channel());
        String amqps = lab.url(lab.link(lab.node(), tls).port()).replace("amqp:", "amqps:");
        String rediss = "rediss://127.0.0.1:" + lab.link(lab.redis(), tls).port();
        Map<String, String> byAddress = Map.of("RABBITMQ_URL", amqps, "REDIS_URL", rediss);
        Map<String, String> byName = new HashMap<>(byAddress);
        byName.replaceAll((variable, url) -> url.replace("127.0.0.1", "localhost"));

        List<DeadEnd> refusals = new ArrayList<>();
        for (String role : List.of("channel", "publisher", "redis")) {
            refusals.add(
                    new DeadEnd(lab.launch(role, byName, Sample.class, role), List.of("valid certification path")));
            refusals.add(new DeadEnd(
                    lab.launch(role, trusting(byAddress), Sample.class, role),
                    List.of("No subject alternative names")));
            Child trusted = lab.launch(role, trusting(byName), Sample.class, role);
            assertThat(trusted.awaitSuccess().lines()).endsWith("Sent.");
        }

        DeadEndsTest.assertExplained(refusals);
        assertThat(lab.queues().ready(Sample.QUEUE)).isEqualTo(2);
    }

    @Test
    void adviceOnATrustStoreFitsWhatIsWrongWithIt(Sandbox lab) throws Exception {
        Map<String, String> right = trusting(overTls(lab));
        Map<String, String> noPassword = new HashMap<>(right);
        noPassword.remove("-Djavax.net.ssl.trustStorePassword");
        Map<String, String> wrongPassword = new HashMap<>(right);
        wrongPassword.put("-Djavax.net.ssl.trustStorePassword", "s3cret");
        Map<String, String> wrongFile = new HashMap<>(right);
        wrongFile.put("-Djavax.net.ssl.trustStore", "typo.p12");

        DeadEndsTest.assertExplained(List.of(
                new DeadEnd(lab.launch("1", noPassword, Sample.class, "publisher"), List.of("give its password")),
                new DeadEnd(lab.launch("2", wrongPassword, Sample.class, "publisher"), List.of("file and password")),
                new DeadEnd(lab.launch("3", wrongFile, Sample.class, "publisher"), List.of("typo.p12 exists"))));
    }

    @Test
    void aPublisherWhoseWriteIsStuckUnderAnAlarmCanBeClosed(Sandbox lab) throws Exception {
        Sample.declare(lab.channel());
        Map<String, String> settings = trusting(overTls(lab));
        lab.node().raiseMemoryAlarm();

        Child main = lab.launch("publisher", settings, Sample.class, "bulky");

        // The JVM ends only once the thread that was writing has.
        assertThat(main.awaitSuccess().lines()).endsWith("UNKNOWN", "Sent.");
    }

    @Test
    void thePublisherShowsTheClientCertificate(Sandbox lab) throws Exception {
        var sockets = tls.getServerSocketFactory();
        try (var door = (SSLServerSocket) sockets.createServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            door.setNeedClientAuth(true);
            var settings = trusting(Map.of("RABBITMQ_URL", "amqps://localhost:" + door.getLocalPort()));
            settings.put("-Djavax.net.ssl.keyStore", store.toString());
            settings.put("-Djavax.net.ssl.keyStorePassword", PASSWORD);

            lab.launch("publisher", settings, Sample.class, "publisher");

            try (var visitor = (SSLSocket) door.accept()) {
                assertThat(visitor.getSession().getPeerPrincipal().getName()).isEqualTo("CN=localhost");
            }
        }
    }

    private static Map<String, String> overTls(Sandbox lab) {
        String url = lab.url(lab.link(lab.node(), tls).port());
        return Map.of("RABBITMQ_URL", url.replace("amqp:", "amqps:").replace("127.0.0.1", "localhost"));
    }

    private static Map<String, String> trusting(Map<String, String> urls) {
        Map<String, String> settings = new HashMap<>(urls);
        settings.put("-Djavax.net.ssl.trustStore", store.toString());
        settings.put("-Djavax.net.ssl.trustStorePassword", PASSWORD);
        return settings;
    }

    @BeforeAll
    static void makeASelfSignedCertificate(@TempDir Path folder) throws Exception {
        store = folder.resolve("localhost.p12");
        Command.run(new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-genkeypair",
                "-keyalg",
                "EC",
                "-dname",
                "CN=localhost",
                "-ext",
                "SAN=dns:localhost",
                "-keystore",
                store.toString(),
                "-storepass",
                PASSWORD));
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        KeyStore opened = KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray());
        keys.init(opened, PASSWORD.toCharArray());
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(opened);
        tls = SSLContext.getInstance("TLS");
        tls.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    }
}
