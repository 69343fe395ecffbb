package workshop.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.util.Base64;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;
import workshop.common.Broker;
import workshop.common.Problem;

/** The switch of a virtual host's firehose on one node: {@code rabbitmqctl trace_on}, through the management API. */
public final class Firehose {
    private static final String CHECK_THE_URL =
            "set RABBITMQ_MANAGEMENT_URL to the address of this broker's management UI, with its path prefix if it has one";
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int LONGEST_ANSWER = 1_000_000;

    private final String url;
    private final String authorization;

    public Firehose(Broker broker) {
        var settings = broker.factory();
        String virtualHost = URLEncoder.encode(settings.getVirtualHost(), UTF_8).replace("+", "%20");
        url = broker.managementUrl() + "/api/vhosts/" + virtualHost;
        byte[] login = (settings.getUsername() + ":" + settings.getPassword()).getBytes(UTF_8);
        authorization = "Basic " + Base64.getEncoder().encodeToString(login);
    }

    public boolean isOn() {
        return virtualHost().path("tracing").asBoolean();
    }

    public void turn(boolean on) {
        // A PUT replaces the description and the tags too, so they are read first and sent back.
        ObjectNode settings = virtualHost().retain("description", "tags", "default_queue_type");
        call(settings.put("tracing", on).toString());
        if (isOn() != on) {
            throw new Problem(url + " accepted the request, but tracing did not change.", CHECK_THE_URL);
        }
    }

    private ObjectNode virtualHost() {
        try {
            if (JsonMapper.shared().readTree(call(null)) instanceof ObjectNode settings
                    && settings.path("tracing").isBoolean()) {
                return settings;
            }
        } catch (JacksonException notJson) {
            // such as a proxy's login page; reported below
        }
        throw new Problem("Something answers at " + url + ", but it is not the management API.", CHECK_THE_URL);
    }

    /** A PUT of the JSON, or without it a GET. Unlike HttpClient, this class takes a host name with an underscore. */
    private byte[] call(@Nullable String json) {
        try {
            var http = (HttpURLConnection) URI.create(url).toURL().openConnection();
            http.setConnectTimeout(TIMEOUT_MILLIS);
            http.setReadTimeout(TIMEOUT_MILLIS);
            http.setInstanceFollowRedirects(false);
            http.setRequestProperty("Authorization", authorization);
            http.setRequestProperty("Accept", "application/json");
            if (json != null) {
                http.setRequestMethod("PUT");
                http.setRequestProperty("Content-Type", "application/json");
                http.setDoOutput(true);
                try (OutputStream request = http.getOutputStream()) {
                    request.write(json.getBytes(UTF_8));
                }
            }
            if (http.getResponseCode() / 100 != 2) {
                throw explain(http.getResponseCode());
            }
            try (InputStream answer = http.getInputStream()) {
                return answer.readNBytes(LONGEST_ANSWER);
            }
        } catch (IllegalArgumentException e) {
            throw new Problem(url + " is not a valid address.", CHECK_THE_URL, e);
        } catch (SSLException e) {
            throw new Problem(
                    "TLS with " + url + " failed: " + e.getMessage(),
                    "check that this port speaks HTTPS, and that Java trusts its certificate",
                    e);
        } catch (IOException e) {
            throw new Problem(
                    "No management API answers at " + url + ".",
                    "check that the broker is up with its management plugin, or set RABBITMQ_MANAGEMENT_URL",
                    e);
        }
    }

    private Problem explain(int status) {
        String answered = url + " answered HTTP " + status;
        if (status == 401 || status == 403) {
            return new Problem(
                    answered + ": this user may not switch tracing.",
                    "put a user with the administrator tag in RABBITMQ_URL");
        } else if (status >= 500) {
            return new Problem(answered + ": the broker, or a proxy before it, is in trouble.", "look at its log");
        }
        return new Problem(answered + ", so it is not the management API of this virtual host.", CHECK_THE_URL);
    }
}
