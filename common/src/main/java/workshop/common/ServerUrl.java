package workshop.common;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Address;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An AMQP or Redis URL as people paste it. {@link java.net.URI} gives up on a host with an underscore or a password
 * with an {@code @}, and clients then fall back to their defaults. Here each part is used or the URL is refused.
 */
final class ServerUrl {
    private static final Pattern URL = Pattern.compile("(?<scheme>\\w+)://(?:(?<user>[^:/?]*)(?::(?<password>.*))?@)?"
            + "(?<hosts>[^/?@]*)(?:/(?<path>[^?#@]*))?(?:\\?(?<query>[^@]*))?");
    private static final Pattern HOST = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");
    /** What is taken for the password when the last {@code @} really belongs to the path. */
    private static final Pattern HOST_AND_PATH = Pattern.compile("(\\d+|.*@.*)[/?].*");

    private final String variable;
    private final String scheme;
    final boolean tls;
    final @Nullable String user;
    final @Nullable String password;
    final List<Address> addresses = new ArrayList<>();
    final String path;
    final String query;

    ServerUrl(String variable, String text, String scheme, int plainPort, int tlsPort) {
        this.variable = variable;
        this.scheme = scheme;
        Matcher url = URL.matcher(text.strip().replaceFirst("^([\"'])(.*)\\1$", "$2"));
        if (!url.matches() || !url.group("scheme").matches("(?i)" + scheme + "s?")) {
            throw refuse("is not a URL that starts with " + scheme + ":// or " + scheme + "s://");
        }
        if (url.group("password") != null
                && HOST_AND_PATH.matcher(url.group("password")).matches()) {
            throw refuse("can be read in two ways; write @ as %40 and / as %2F in the password and the path");
        }
        tls = !url.group("scheme").equalsIgnoreCase(scheme);
        user = url.group("user") == null ? null : decode(url.group("user"));
        password = url.group("password") == null ? null : decode(url.group("password"));
        path = url.group("path") == null ? "" : decode(url.group("path"));
        query = url.group("query") == null ? "" : url.group("query");
        for (String entry : url.group("hosts").split(",", -1)) {
            Matcher host = HOST.matcher(entry.strip());
            if (!host.matches()) {
                throw refuse("has no host, or a host or port that cannot be read");
            }
            int port = host.group(2) != null ? Integer.parseInt(host.group(2)) : tls ? tlsPort : plainPort;
            if (port < 1 || port > 65_535) {
                throw refuse("has a port outside 1 to 65535");
            }
            addresses.add(new Address(host.group(1), port));
        }
    }

    /** Never quotes the URL: in a malformed one, any part may be the password. */
    Problem refuse(String reason) {
        return new Problem(variable + " " + reason + ".", "write it as " + scheme + "://user:password@host:port");
    }

    private String decode(String part) {
        try {
            return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw refuse("has a % that starts no escape; write % itself as %25");
        }
    }
}
