package workshop.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.http.client.domain.UserPermissions;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.util.Assert;
import workshop.boot.payments.PaymentGateway;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.server.Command;

/** Both services, set up as the README's "TLS and few permissions" says. */
@LabTest
class SecurityTest {
    private static final String PASSWORD = "test-password";

    @Test
    void bothWorkOverTlsWithFewPermissions(Sandbox lab) throws Exception {
        Path store = lab.folder().resolve("localhost.p12");
        int tls = lab.link(lab.node(), selfSigned(store)).port();
        Tables tables = new Tables(lab);
        String ours = "^lesson09\\.(orders|payments.*)$";
        String[] payments = account(lab, "payments", tls, store, permissions(ours, "^lesson09\\.payments.*$", ours));
        String[] orders =
                account(lab, "orders", tls, store, permissions("^lesson09\\.orders$", "^lesson09\\.orders$", "^$"));
        AtomicInteger calls = new AtomicInteger();
        PaymentGateway failsOnce = (key, order) -> Assert.state(calls.incrementAndGet() > 1, "no answer");

        try (Running consumer = Running.payments(lab, failsOnce, payments);
                Running producer = Running.orders(lab, orders)) {
            assertThat(producer.http().order("order-1", "customer")).isEqualTo(201);
            tables.awaitPaid("order-1");

            RabbitTemplate rabbit = producer.context().getBean(RabbitTemplate.class);
            assertThatThrownBy(() -> rabbit.receive(Events.QUEUE)).hasStackTraceContaining("ACCESS_REFUSED");
            JdbcTemplate sql = producer.context().getBean(JdbcTemplate.class);
            assertThatThrownBy(() -> sql.execute("DROP TABLE orders")).hasStackTraceContaining("must be owner");
            assertThatThrownBy(() -> sql.execute("SELECT * FROM payments.payments"))
                    .hasStackTraceContaining("permission denied");

            var byAddress = producer.context().getBean(CachingConnectionFactory.class);
            byAddress.setAddresses("127.0.0.1:" + tls); // not the name in the certificate
            byAddress.resetConnection();
            assertThatThrownBy(byAddress::createConnection).hasStackTraceContaining("No subject alternative names");
        }
    }

    private static UserPermissions permissions(String configure, String write, String read) {
        UserPermissions permissions = new UserPermissions();
        permissions.setConfigure(configure);
        permissions.setWrite(write);
        permissions.setRead(read);
        return permissions;
    }

    /** Makes a service's user on both servers, and returns its settings. Flyway migrates as the owner. */
    private static String[] account(Sandbox lab, String service, int port, Path store, UserPermissions permissions) {
        String user = service + "_" + lab.vhost().replace('-', '_');
        lab.management().createUser(user, PASSWORD.toCharArray(), List.of());
        lab.management().updatePermissions(lab.vhost(), user, permissions);
        new Tables(lab).sql().execute("""
                CREATE ROLE <user> LOGIN PASSWORD '<password>';
                CREATE SCHEMA <service>;
                GRANT USAGE ON SCHEMA <service> TO <user>;
                ALTER DEFAULT PRIVILEGES IN SCHEMA <service> GRANT SELECT, INSERT, UPDATE, DELETE ON TABLES TO <user>""".replace("<user>", user)
                .replace("<service>", service)
                .replace("<password>", PASSWORD));
        return new String[] {
            "spring.rabbitmq.addresses=amqps://%s:%s@localhost:%d/%s".formatted(user, PASSWORD, port, lab.vhost()),
            "spring.rabbitmq.ssl.bundle=broker",
            "spring.ssl.bundle.jks.broker.truststore.location=" + store.toUri(),
            "spring.ssl.bundle.jks.broker.truststore.password=" + PASSWORD,
            "spring.flyway.url=" + lab.postgresUrl(),
            "spring.datasource.url=" + lab.postgresUrl().replaceFirst("\\?.*", ""),
            "spring.datasource.username=" + user,
            "spring.datasource.password=" + PASSWORD
        };
    }

    private static SSLContext selfSigned(Path store) throws Exception {
        String keytool =
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString();
        List<String> command = new ArrayList<>(List.of(keytool, "-keystore", store.toString(), "-storepass", PASSWORD));
        command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=localhost", "-ext", "SAN=dns:localhost"));
        Command.run(new ProcessBuilder(command));
        KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
        keys.init(KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray()), PASSWORD.toCharArray());
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), null, null);
        return context;
    }
}
