package workshop.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.ConnectionFactory;
import java.net.URLEncoder;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.CharRange;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.NotEmpty;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UrlTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            amqp://localhost                       | guest | guest     | localhost:5672   | /
            amqp://localhost/                      | guest | guest     | localhost:5672   | /
            amqp://localhost:5673/%2f              | guest | guest     | localhost:5673   | /
            amqp://localhost//                     | guest | guest     | localhost:5672   | /
            `  "AMQP://ann:pw@my_broker/shop" `    | ann   | pw        | my_broker:5672   | shop
            'amqp://ann:p@ss:w#rd@host:1/a%2Fb'    | ann   | p@ss:w#rd | host:1           | a/b
            amqp://ann:a/b+c?d=@host               | ann   | a/b+c?d=  | host:5672        | /
            amqp://ann@shop.example:pw@host | ann@shop.example | pw | host:5672    | /
            amqp://zo%C3%AB:café@host/caf%C3%A9    | zoë   | café      | host:5672        | café
            amqp://ann:@host                       | ann   | ``        | host:5672        | /
            amqps://ann:pw@host                    | ann   | pw        | host:5671        | /
            amqp://[::1]:5673                      | guest | guest     | [::1]:5673       | /
            amqp://a,b:5673, c:5674/shop           | guest | guest     | a:5672, b:5673, c:5674 | shop
            """)
    void aUrlAsPeoplePasteItIsUsedWhole(String url, String user, String password, String addresses, String vhost) {
        Broker broker = Broker.at(url);

        assertThat(broker.factory())
                .extracting(
                        ConnectionFactory::getUsername,
                        ConnectionFactory::getPassword,
                        ConnectionFactory::getVirtualHost)
                .containsExactly(user, password, vhost);
        assertThat(broker).hasToString(addresses);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                     | starts with amqp://
            localhost:5672                         | starts with amqp://
            http://ann:s3cret@host:15672           | starts with amqp://
            amqp://ann:s3cret                      | port that cannot be read
            amqp://ann:s3cret@                     | no host
            amqp://ann:s3cret@host:port            | port that cannot be read
            amqp://ann:s3cret@host:70000           | outside 1 to 65535
            amqp://ann:s3cret@a,,b                 | no host
            amqp://ann@host                        | both a user and a password
            amqp://:s3cret@host                    | both a user and a password
            amqp://ann:s3cret%@host                | write % itself as %25
            amqp://ann:s3cret@host/team@shop       | two ways
            amqp://host:5672/team@shop             | two ways
            amqp://ann:s3cret@host?verify=no       | option other than
            amqp://ann:s3cret@host?heartbeat=soon  | option other than
            amqp://ann:s3cret@host?heartbeat=70000 | option other than
            """)
    void anyOtherIsRefusedWithTheReasonAndWithoutThePassword(String url, String reason) {
        assertThatThrownBy(() -> Broker.at(url))
                .isInstanceOf(Problem.class)
                .hasMessageStartingWith("RABBITMQ_URL")
                .hasMessageContaining(reason)
                .hasMessageNotContaining("s3cret");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "localhost:6379",
                "redis://s3cret@localhost",
                "redis://:s3cret@localhost/orders",
                "redis://localhost,localhost",
                "redis://localhost?db=1"
            })
    void soIsARedisUrl(String url) {
        assertThatThrownBy(() -> Redis.at(url))
                .hasMessageStartingWith("REDIS_URL")
                .hasMessageNotContaining("s3cret");
    }

    @Test
    void optionsAreApplied() {
        assertThat(Broker.at("amqp://host/?heartbeat=3&connection_timeout=700&channel_max=9\r\n")
                        .factory())
                .extracting(
                        ConnectionFactory::getRequestedHeartbeat,
                        ConnectionFactory::getConnectionTimeout,
                        ConnectionFactory::getRequestedChannelMax)
                .containsExactly(3, 700, 9);
    }

    @Property(seed = "1", tries = 300)
    void escapedPartsComeBackAsTheyWere(
            @ForAll @NotEmpty @StringLength(max = 20) String user,
            @ForAll @CharRange(from = ' ', to = 'ÿ') @StringLength(max = 20) String password,
            @ForAll @NotEmpty @StringLength(max = 20) String vhost,
            @ForAll @IntRange(min = 1, max = 65_535) int port) {
        String url = "amqp://" + escape(user) + ":" + escape(password) + "@host:" + port + "/" + escape(vhost);

        assertThat(Broker.at(url).factory())
                .extracting(
                        ConnectionFactory::getUsername,
                        ConnectionFactory::getPassword,
                        ConnectionFactory::getVirtualHost,
                        ConnectionFactory::getPort)
                .containsExactly(user, password, vhost, port);
    }

    @Property(seed = "2", tries = 1_000)
    void anUnescapedPasswordIsUsedAsTypedOrRefused(
            @ForAll @Chars({'a', '1', '@', ':', '/', '?', '#', '+', ',', ' '}) @StringLength(max = 8) String password) {
        try {
            Broker broker = Broker.at("amqp://ann:" + password + "@host/shop");
            assertThat(broker + " " + broker.factory().getVirtualHost() + " "
                            + broker.factory().getPassword())
                    .isEqualTo("host:5672 shop " + password);
        } catch (Problem refused) {
            assertThat(refused).hasMessageContaining("two ways");
        }
    }

    private static String escape(String part) {
        return URLEncoder.encode(part, UTF_8).replace("+", "%20");
    }
}
