package workshop.common;

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.AddressResolver;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.impl.FrameHandler;
import com.rabbitmq.client.impl.FrameHandlerFactory;
import com.rabbitmq.client.impl.SocketFrameHandlerFactory;
import java.io.IOException;
import java.net.Socket;
import java.security.NoSuchAlgorithmException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** The client's settings for a URL, with timeouts that notice a dead broker in seconds. */
final class Settings extends ConnectionFactory {
    /** How frames travel on a connected socket. */
    interface Transport {
        FrameHandler on(Socket socket) throws IOException;
    }

    volatile boolean hasConsumer;

    /** Completes with the broker's reason once an alarm has blocked a connection for five seconds. */
    final CompletableFuture<String> blocked = new CompletableFuture<>();

    /** Completes with the first failure on the client's own threads that reconnecting cannot mend. */
    final CompletableFuture<Throwable> fatal = new CompletableFuture<>();

    final NewQueueGuard guard = new NewQueueGuard();
    Transport transport = TolerantSocket::new;

    Settings(ServerUrl url) {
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
        setTrafficListener(guard);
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
                throw new Problem("Java cannot set up TLS: " + Diagnosis.detail(e), Diagnosis.CHECK_THE_STORES, e);
            }
            enableHostnameVerification();
        }
    }

    /** Every other {@code newConnection} ends up here, Spring's too. */
    @Override
    public Connection newConnection(@Nullable ExecutorService executor, AddressResolver nodes, @Nullable String name)
            throws IOException, TimeoutException {
        Connection connection = super.newConnection(executor, nodes, name);
        String version = String.valueOf(connection.getServerProperties().get("version"));
        if (version.matches("[0-3]\\..*")) {
            connection.abort();
            throw new Problem("RabbitMQ " + version + " is too old.", "point RABBITMQ_URL at version 4 or newer");
        }
        AtomicInteger changes = new AtomicInteger();
        connection.addBlockedListener(
                reason -> {
                    int change = changes.incrementAndGet();
                    delayedExecutor(5, SECONDS).execute(() -> {
                        if (changes.get() == change && connection.isOpen()) {
                            blocked.complete(reason);
                        }
                    });
                },
                changes::incrementAndGet);
        return connection;
    }

    @Override
    protected synchronized FrameHandlerFactory createFrameHandlerFactory() {
        SocketFactory sockets = Objects.requireNonNullElse(getSocketFactory(), SocketFactory.getDefault());
        return new SocketFrameHandlerFactory(getConnectionTimeout(), sockets, getSocketConfigurator(), isSSL()) {
            @Override
            public FrameHandler create(Socket socket) throws IOException {
                return transport.on(socket);
            }
        };
    }
}
