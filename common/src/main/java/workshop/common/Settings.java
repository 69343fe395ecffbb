package workshop.common;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.AddressResolver;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.StrictExceptionHandler;
import java.io.EOFException;
import java.io.IOException;
import java.security.NoSuchAlgorithmException;
import java.util.NoSuchElementException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The client's settings for a URL, with timeouts that notice a dead broker in seconds. */
final class Settings extends ConnectionFactory {
    private static final Logger log = LoggerFactory.getLogger(Settings.class);
    private static final int ALARM_PATIENCE_SECONDS = 5;

    private final CompletableFuture<String> blocked;

    Settings(ServerUrl url, CompletableFuture<String> blocked) {
        this.blocked = blocked;
        setHost(url.addresses.get(0).getHost());
        setPort(url.addresses.get(0).getPort());
        setVirtualHost(url.path.isEmpty() ? "/" : url.path);
        if (url.user != null) {
            if (url.user.isEmpty() || url.password == null) {
                throw url.refuse("needs both a user and a password, or neither");
            }
            setUsername(url.user);
            setPassword(url.password);
        }
        setRequestedHeartbeat(10);
        setConnectionTimeout(3_000);
        setHandshakeTimeout(6_000);
        setChannelRpcTimeout(20_000);
        setAutomaticRecoveryEnabled(false);
        setRecoveryDelayHandler(Settings::backOffMillis);
        setExceptionHandler(new StrictExceptionHandler() {
            @Override
            protected void log(String message, Throwable e) {
                log.debug(message, e); // Subscription, ConfirmedPublisher and Program report these in plain words
            }
        });
        for (String option : url.query.isEmpty() ? new String[0] : url.query.split("&", -1)) {
            if (!option.matches("(heartbeat|channel_max)=\\d{1,4}|connection_timeout=\\d{1,6}")) {
                throw url.refuse(
                        "has an option other than heartbeat, connection_timeout or channel_max with a small number");
            }
            int value = Integer.parseInt(option.substring(option.indexOf('=') + 1));
            switch (option.substring(0, option.indexOf('='))) {
                case "heartbeat" -> setRequestedHeartbeat(value);
                case "channel_max" -> setRequestedChannelMax(value);
                default -> setConnectionTimeout(value);
            }
        }
        if (url.tls) {
            try {
                useSslProtocol(SSLContext.getDefault());
            } catch (NoSuchAlgorithmException e) {
                throw new Problem("Java cannot set up TLS.", "check the javax.net.ssl system properties", e);
            }
            enableHostnameVerification();
        }
    }

    /** Doubles from 25 ms to 1.6 s, plus jitter so that clients do not all come back at once. */
    static long backOffMillis(int failures) {
        return (long) ((25L << Math.min(failures, 6)) * (1 + Math.random() / 2));
    }

    /** Every other {@code newConnection} ends up here, Spring's too. */
    @Override
    public Connection newConnection(@Nullable ExecutorService executor, AddressResolver nodes, @Nullable String name)
            throws IOException, TimeoutException {
        Connection connection;
        try {
            connection = super.newConnection(executor, nodes, name);
        } catch (NoSuchElementException e) {
            throw new EOFException("hung up at once"); // the client trips over Netty's emptied pipeline
        }
        String version = String.valueOf(connection.getServerProperties().get("version"));
        if (version.matches("[0-3]\\..*")) {
            connection.abort();
            throw new Problem("RabbitMQ " + version + " is too old: the lessons need 4.0 or newer.", Diagnosis.START);
        }
        AtomicInteger changes = new AtomicInteger();
        connection.addBlockedListener(
                reason -> {
                    int change = changes.incrementAndGet();
                    CompletableFuture.delayedExecutor(ALARM_PATIENCE_SECONDS, SECONDS)
                            .execute(() -> {
                                if (changes.get() == change && connection.isOpen()) {
                                    blocked.complete(reason);
                                }
                            });
                },
                changes::incrementAndGet);
        return connection;
    }
}
