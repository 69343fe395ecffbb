package workshop.boot.url;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.EnvironmentPostProcessor;
import org.springframework.boot.SpringApplication;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.web.util.UriUtils;

/**
 * Rewrites RABBITMQ_URL, as the other lessons take it, into Boot's form. Boot alone would miss the virtual host after a
 * list of hosts, fail on options, and log a part of a password that has an at sign. META-INF/spring.factories hands this to Boot.
 */
class BrokerUrl implements EnvironmentPostProcessor {
    private static final String VARIABLE = "RABBITMQ_URL";
    private static final Pattern URL = Pattern.compile("(?i)amqp(?<tls>s?)://(?:(?<user>[^:/?]+):(?<password>.*)@)?"
            + "(?<hosts>[^/?@]+)(?:/(?<vhost>[^?#@]*))?(?:\\?(?<options>[^@]*))?");
    private static final Map<String, String> PROPERTY_OF_OPTION = Map.of(
            "heartbeat", "spring.rabbitmq.requested-heartbeat",
            "connection_timeout", "spring.rabbitmq.connection-timeout",
            "channel_max", "spring.rabbitmq.requested-channel-max");

    @Override
    public void postProcessEnvironment(ConfigurableEnvironment environment, SpringApplication application) {
        String url = System.getenv().getOrDefault(VARIABLE, "");
        if (!url.isBlank()) {
            environment.getPropertySources().addFirst(new MapPropertySource(VARIABLE, properties(url)));
        }
    }

    static Map<String, Object> properties(String text) {
        Matcher url = URL.matcher(text.strip().replaceFirst("^([\"'])(.*)\\1$", "$2"));
        require(url.matches(), "is not like amqp://user:password@host:port,host:port/vhost");
        String login = "";
        if (url.group("user") != null) {
            require(
                    !url.group("password").matches("(\\d+|.*@.*)[/?].*"),
                    "can be read in two ways; write @ as %40 and / as %2F in the password and the path");
            login = escaped(url.group("user")) + ":" + escaped(url.group("password")) + "@";
        }
        String scheme = url.group("tls").isEmpty() ? "amqp://" : "amqps://";
        String vhost = escaped(requireNonNullElse(url.group("vhost"), ""));
        List<String> addresses = new ArrayList<>();
        for (String host : url.group("hosts").split(",", -1)) {
            require(host.strip().matches("([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?"), "has a bad host or port");
            addresses.add(scheme + login + host.strip() + (vhost.isEmpty() ? "" : "/" + vhost));
        }
        Map<String, Object> properties = new HashMap<>(Map.of(VARIABLE, String.join(",", addresses)));
        String options = requireNonNullElse(url.group("options"), "");
        for (String option : options.isEmpty() ? new String[0] : options.split("&", -1)) {
            require(
                    option.matches("(heartbeat|connection_timeout|channel_max)=\\d{1,6}"),
                    "has an option other than heartbeat, connection_timeout or channel_max with a small number");
            String[] nameAndValue = option.split("=", 2);
            properties.put(PROPERTY_OF_OPTION.get(nameAndValue[0]), nameAndValue[1]);
        }
        return properties;
    }

    private static String escaped(String part) {
        require(!part.matches(".*%(?!\\p{XDigit}{2}).*"), "has a % that starts no escape; write % itself as %25");
        return UriUtils.encode(UriUtils.decode(part, UTF_8), UTF_8);
    }

    /** Never quotes the URL: in a malformed one, any part may be the password. */
    private static void require(boolean holds, String problem) {
        if (!holds) {
            throw new IllegalArgumentException(VARIABLE + " " + problem + ".");
        }
    }
}
