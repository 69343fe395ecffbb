package workshop.boot.url;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.boot.rabbitmq.autoconfigure.RabbitProperties;

class BrokerUrlTest {
    @Test
    @SuppressWarnings("removal") // Boot itself connects with what these methods return
    void bootUsesEachPartOfAUrl() {
        RabbitProperties boot = read(
                " \"AMQPS://me:a@b,c+d%25 ${é}@one, node_2:5673,[::1]/my%20shop?heartbeat=7&connection_timeout=900&channel_max=9\" ");
        assertThat(boot.determineAddresses()).containsExactly("one:5671", "node_2:5673", "[::1]:5671");
        assertThat(boot.getSsl().determineEnabled()).isTrue();
        assertThat(boot.determineUsername()).isEqualTo("me");
        assertThat(boot.determinePassword()).isEqualTo("a@b,c+d% ${é}");
        assertThat(boot.determineVirtualHost()).isEqualTo("my shop");
        assertThat(boot.getRequestedHeartbeat()).isEqualTo(Duration.ofSeconds(7));
        assertThat(boot.getConnectionTimeout()).isEqualTo(Duration.ofMillis(900));
        assertThat(boot.getRequestedChannelMax()).isEqualTo(9);

        assertThat(read("amqp://localhost/").determineAddresses()).containsExactly("localhost:5672");
        assertThat(read("amqp://localhost/%2F").determineVirtualHost()).isEqualTo("/");
    }

    @Test
    void aBadUrlIsRefusedWithoutItsPassword() {
        for (String url : List.of(
                "me:secret@host",
                "amqp://me:secret",
                "amqp://me:secret@",
                "amqp://me:secret@host:port",
                "amqp://me:secret%@host",
                "amqp://me:secret@host/a@b",
                "amqp://me:secret@host?verify=none")) {
            assertThatThrownBy(() -> read(url), "%s", url)
                    .hasMessageStartingWith("RABBITMQ_URL")
                    .hasMessageNotContaining("secret")
                    .hasNoCause();
        }
    }

    private static RabbitProperties read(String url) {
        Map<String, Object> properties = new HashMap<>(BrokerUrl.properties(url));
        properties.put("spring.rabbitmq.addresses", properties.remove("RABBITMQ_URL"));
        return new Binder(new MapConfigurationPropertySource(properties))
                .bindOrCreate("spring.rabbitmq", RabbitProperties.class);
    }
}
