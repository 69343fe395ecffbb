package workshop.common;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.MalformedFrameException;
import com.rabbitmq.client.ShutdownSignalException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.ProtocolException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;

/** Turns the client's exceptions into a cause and a next step. */
public final class Diagnosis {
    static final String START = "start a broker with ./workshop up, or point RABBITMQ_URL at one";
    private static final Pattern LESSON = Pattern.compile("'lesson(\\d\\d)\\.");

    private Diagnosis() {}

    /** Empty for a failure that is not about the servers: that is a bug, and deserves its stack trace. */
    public static Optional<Problem> of(Throwable e, Broker broker) {
        if (has(e, Problem.class)) {
            return find(e, Problem.class);
        } else if (causes(e).anyMatch(cause -> cause.getClass().getName().startsWith("redis.clients."))) {
            return Optional.of(new Problem("Redis failed: " + rootMessage(e), "check that it is up, and REDIS_URL", e));
        } else if (rootMessage(e).equals("nacks received")) {
            return Optional.of(new Problem(
                    "RabbitMQ refused a message: a queue is full or unavailable.",
                    "drain the queue, or raise its length limit",
                    e));
        } else if (has(
                e,
                AuthenticationFailureException.class,
                ConnectException.class,
                UnknownHostException.class,
                SSLException.class)) {
            return Optional.of(ofConnecting(e, broker));
        } else if (has(e, ShutdownSignalException.class, SocketException.class, TimeoutException.class)) {
            return Optional.of(ofTalking(e, broker));
        }
        return Optional.empty();
    }

    /** For a failure to open a connection, whatever its kind. */
    public static Problem ofConnecting(Throwable e, Broker broker) {
        if (e instanceof Problem explained) {
            return explained;
        }
        ConnectionFactory settings = broker.factory();
        String user = settings.getUsername();
        if (has(e, AuthenticationFailureException.class)) {
            return new Problem(
                    "RabbitMQ at " + broker + " refused the user '" + user + "' or its password."
                            + (user.equals("guest")
                                    ? " By default guest may log in only from the broker's own host."
                                    : ""),
                    "put a user and password that this broker knows in RABBITMQ_URL",
                    e);
        } else if (brokerSaid(e).isPresent()) {
            return ofTalking(e, broker);
        } else if (has(e, UnknownHostException.class)) {
            return new Problem("The host name in " + broker + " is unknown.", "check its spelling in RABBITMQ_URL", e);
        } else if (has(e, SSLException.class)) {
            return new Problem(
                    "TLS with " + broker + " failed: " + rootMessage(e),
                    "use the broker's TLS port and the host name in its certificate; "
                            + "trust a private CA with -Djavax.net.ssl.trustStore",
                    e);
        } else if (has(e, ConnectException.class, NoRouteToHostException.class)
                || rootMessage(e).equals("Connect timed out")) {
            return new Problem("No RabbitMQ answers at " + broker + ".", START, e);
        }
        return new Problem(
                "Something listens at " + broker + ", but it does not speak AMQP"
                        + (settings.isSSL() ? " over TLS" : "") + ", or is still booting.",
                "use the AMQP port in RABBITMQ_URL: 5672, or 5671 with amqps://. 15672 is the management UI",
                e);
    }

    static Problem ofAlarm(String reason) {
        return new Problem(
                "RabbitMQ is blocking publishers because of an alarm (" + reason + "). It confirms nothing meanwhile.",
                "free memory or disk on the broker, or drain its queues; the management UI shows the alarm");
    }

    /** Behind Docker's port proxy a booting broker hangs up, which shows in many ways. So all but a clear no counts. */
    static boolean mayBeBooting(Throwable e) {
        return brokerSaid(e).isEmpty()
                && !has(
                        e,
                        AuthenticationFailureException.class,
                        UnknownHostException.class,
                        SSLException.class,
                        ProtocolException.class,
                        MalformedFrameException.class);
    }

    /** The broker's own words, if it was the broker that closed the channel or the connection. */
    static Optional<String> brokerSaid(Throwable e) {
        return find(e, ShutdownSignalException.class)
                .filter(signal -> !signal.isInitiatedByApplication())
                .map(signal -> signal.getReason() instanceof AMQP.Channel.Close close
                        ? close.getReplyText()
                        : signal.getReason() instanceof AMQP.Connection.Close close ? close.getReplyText() : null);
    }

    private static Problem ofTalking(Throwable e, Broker broker) {
        String said = brokerSaid(e).orElse("");
        Matcher lesson = LESSON.matcher(said);
        String reset = "./workshop reset " + (lesson.find() ? lesson.group(1) : "LESSON");
        if (said.isEmpty()) {
            return new Problem(
                    "RabbitMQ at " + broker + " stopped answering.", "check that it is up, and run this again", e);
        } else if (said.contains("inequivalent arg")) {
            return new Problem(
                    "A queue or exchange already exists with other settings: " + said,
                    reset + " deletes that lesson's queues and exchanges, with their messages",
                    e);
        } else if (said.matches("NOT_ALLOWED - vhost .* not found")) {
            return new Problem(
                    "RabbitMQ has no virtual host '" + broker.factory().getVirtualHost() + "'.",
                    "correct the path of RABBITMQ_URL, or create it under Admin in the management UI",
                    e);
        } else if (said.contains("refused for user")) {
            return new Problem(
                    "No permission: " + said,
                    "grant it under Admin in the management UI, or with rabbitmqctl set_permissions",
                    e);
        }
        return new Problem("RabbitMQ said: " + said, "see docs/troubleshooting.md", e);
    }

    static String rootMessage(Throwable e) {
        Throwable root = causes(e).reduce((outer, inner) -> inner).orElse(e);
        return Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
    }

    private static boolean has(Throwable e, Class<?>... types) {
        return Stream.of(types).anyMatch(type -> causes(e).anyMatch(type::isInstance));
    }

    private static <T extends Throwable> Optional<T> find(Throwable e, Class<T> type) {
        return causes(e).filter(type::isInstance).map(type::cast).findFirst();
    }

    private static Stream<Throwable> causes(Throwable e) {
        return Stream.iterate(e, Objects::nonNull, Throwable::getCause);
    }
}
