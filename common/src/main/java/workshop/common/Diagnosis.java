package workshop.common;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns the client's exceptions into a cause and a next step. */
public final class Diagnosis {
    static final String CHECK_THE_STORES = "check each javax.net.ssl store's file and password";

    /** Three lines each: a pattern to find in the exception or its causes, the cause, the next step. The first fits. */
    private static final String RULES = """
            OutOfMemoryError
            Java ran out of memory: {detail}. Nothing that was not acknowledged is lost.
            lower the prefetch or the window, so that fewer large messages are held at once, or raise -Xmx

            NullPointerException.*rabbitmq.client.(Channel\\.|Connection.createChannel)
            There is no channel: createChannel() returns null once all that channel_max allows are open.
            close the channels that are no longer used, or raise channel_max in RABBITMQ_URL and on the broker

            nacks received
            RabbitMQ refused a message: a queue is full or unavailable.
            drain the queue, or raise its length limit

            \\.AuthenticationFailureException
            RabbitMQ at {broker} refused the user '{user}' or its password.{guest}
            put a user and password that this broker knows in RABBITMQ_URL

            inequivalent arg
            A queue or exchange already exists with other settings: {detail}
            declare it with the settings that it has, or empty it and delete it

            NOT_ALLOWED - vhost .* not found
            RabbitMQ has no virtual host '{vhost}'.
            correct the path of RABBITMQ_URL, or create it under Admin in the management UI

            refused for user
            No permission: {detail}
            grant it under Admin in the management UI, or with rabbitmqctl set_permissions

            reply-code=(?!200)
            RabbitMQ said: {detail}
            mend what it names, and run this again; the broker's log may say more

            UnknownHostException
            The host name in {broker} is unknown.
            check its spelling in RABBITMQ_URL

            SSL\\w*Exception
            TLS with {broker} failed: {detail}
            {tls}

            ConnectException|NoRouteToHostException|Connect timed out
            No RabbitMQ answers at {broker}.
            start it, or point RABBITMQ_URL at one that runs""";

    private Diagnosis() {}

    /** Empty for a failure that is not about the servers: that is a bug, and deserves its stack trace. */
    public static Optional<Problem> of(Throwable e, Broker broker) {
        if (thrownBy(e, "redis.clients.") && !shows(e, "workshop.common.Problem")) {
            return Optional.of(new Problem("Redis failed: " + detail(e), adviceOnRedis(e), e));
        }
        String cause = "RabbitMQ at " + broker + " stopped answering: " + detail(e);
        return Optional.of(byRule(e, broker, cause, "check that it is up, and run this again"))
                .filter(problem -> ifBug(e) == null);
    }

    /** For a failure to open a connection, whatever its kind. */
    public static Problem ofConnecting(Throwable e, Broker broker) {
        String cause = "Something listens at " + broker + ", but it does not speak AMQP, or is still booting.";
        return byRule(e, broker, cause, "use the AMQP port: 5672, or 5671 with amqps://. 15672 is the management UI");
    }

    private static Problem byRule(Throwable e, Broker broker, String otherCause, String otherStep) {
        String[] rule = Stream.of(RULES.split("\n\n"))
                .map(lines -> lines.split("\n", -1))
                .filter(lines -> shows(e, lines[0]))
                .findFirst()
                .orElse(new String[] {"", otherCause, otherStep});
        String user = broker.settings.getUsername();
        String cause = rule[1].replace("{broker}", broker.toString())
                .replace("{guest}", user.equals("guest") ? " Many let guest in only from the broker's own host." : "")
                .replace("{user}", user)
                .replace("{vhost}", broker.settings.getVirtualHost())
                .replace("{detail}", detail(e));
        return find(e, Problem.class).orElse(new Problem(cause, rule[2].replace("{tls}", adviceOnTls(e)), e));
    }

    static String adviceOnRedis(Throwable e) {
        String advice = shows(e, "JedisDataException") ? "mend what Redis names" : "check that it is up, and REDIS_URL";
        return shows(e, "SSL\\w*Exception") ? adviceOnTls(e) : advice;
    }

    private static String adviceOnTls(Throwable e) {
        if (shows(e, "trustAnchors")) {
            return "the trust store seems empty; give its password with -Djavax.net.ssl.trustStorePassword";
        } else if (shows(e, "certification path")) {
            String store = System.getProperty("javax.net.ssl.trustStore");
            return store == null
                    ? "trust a private CA with -Djavax.net.ssl.trustStore and -Djavax.net.ssl.trustStorePassword"
                    : "check that the trust store " + store + " exists, and holds the server's CA";
        } else if (shows(e, "certificate_required|bad_certificate|unknown_ca")) {
            return "show a certificate that it trusts, with -Djavax.net.ssl.keyStore and keyStorePassword";
        }
        return "use the server's TLS port, and a host name that its certificate lists and that is in date";
    }

    /** Behind Docker's port proxy a booting broker hangs up, which shows in many ways. So all but a clear no counts. */
    static boolean mayBeBooting(Throwable e) {
        return !shows(e, "reply-code=|(\\.AuthenticationFailure|UnknownHost|SSL\\w*|Protocol|MalformedFrame)Exception");
    }

    /** Why the broker closed a channel or a connection, if a message can be to blame. A shutdown is not its fault. */
    static @Nullable String refusal(Throwable e) {
        return shows(e, "reply-code=(?!200|320)") ? detail(e) : null;
    }

    /** The exception itself if it deserves a stack trace. Null if its text says all, as it does for a server's fault. */
    static @Nullable Throwable ifBug(Throwable e) {
        boolean explained = shows(
                        e,
                        "workshop.common.Problem|ShutdownSignal|AlreadyClosed|OutOfMemory|invoke \"com.rabbitmq.client.Channel")
                || thrownBy(e, "redis.clients.")
                || (thrownBy(e, "com.rabbitmq.") && shows(e, "java.(io|net)\\.|javax.net|Timeout|Heartbeat|Failure"));
        return explained ? null : e;
    }

    /** One line: the broker's own words if it closed the channel or the connection, or else the deepest cause. */
    static String detail(Throwable e) {
        Object reason = find(e, ShutdownSignalException.class)
                .map(ShutdownSignalException::getReason)
                .orElse(null);
        Throwable root = causes(e).reduce((outer, inner) -> inner).orElse(e);
        String text = reason instanceof AMQP.Channel.Close close
                ? close.getReplyText()
                : reason instanceof AMQP.Connection.Close close ? close.getReplyText() : root.getMessage();
        return Objects.requireNonNullElse(text, root.getClass().getSimpleName()).split("\n", 2)[0];
    }

    /** Whether the pattern is found in the class name or the message of the exception or of a cause. */
    static boolean shows(Throwable e, String pattern) {
        return causes(e)
                .map(Throwable::toString)
                .anyMatch(Pattern.compile(pattern).asPredicate());
    }

    /** A handler's own refused connection, to some web service say, is not about RabbitMQ or Redis. */
    private static boolean thrownBy(Throwable e, String library) {
        return causes(e)
                .anyMatch(cause -> Stream.of(cause.getStackTrace())
                        .filter(frame -> frame.getModuleName() == null) // skips the JDK's
                        .limit(1)
                        .anyMatch(frame -> frame.getClassName().startsWith(library)));
    }

    private static <T extends Throwable> Optional<T> find(Throwable e, Class<T> type) {
        return causes(e).filter(type::isInstance).map(type::cast).findFirst();
    }

    private static Stream<Throwable> causes(Throwable e) {
        return Stream.iterate(e, Objects::nonNull, Throwable::getCause);
    }
}
