package workshop.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import workshop.common.DeadEndsTest.DeadEnd;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.server.Command;

/** The real servers behind a link that ends TLS with a certificate for "localhost" alone. */
@LabTest
class TlsTest {
    private static final String PASSWORD = "changeit";

    @Test
    void theCertificateAndTheHostNameAreVerified(Sandbox lab) throws Exception {
        Sample.declare(lab.channel());
        Path store = lab.folder().resolve("localhost.p12");
        SSLContext tls = selfSigned(store);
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
                    lab.launch(role, trusting(store, byAddress), Sample.class, role),
                    List.of("No subject alternative names")));
            Child trusted = lab.launch(role, trusting(store, byName), Sample.class, role);
            assertThat(trusted.awaitSuccess().lines()).endsWith("Sent.");
        }

        DeadEndsTest.assertExplained(refusals);
        assertThat(lab.ready(Sample.QUEUE)).isEqualTo(2);
    }

    private static Map<String, String> trusting(Path store, Map<String, String> urls) {
        Map<String, String> settings = new HashMap<>(urls);
        settings.put("-Djavax.net.ssl.trustStore", store.toString());
        settings.put("-Djavax.net.ssl.trustStorePassword", PASSWORD);
        return settings;
    }

    private static SSLContext selfSigned(Path store) throws Exception {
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
        keys.init(KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return context;
    }
}
