package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FilterInputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import redis.clients.jedis.ConnectionFactory;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.providers.PooledConnectionProvider;
import workshop.lab.Sandbox;
import workshop.lab.server.Ports;

/** The real Redis, with clients that stop before each request of an answer, and before its reply. */
final class WatchedRedis {
    private static final String USER = "wallet";
    private static final Set<String> GREETINGS = Set.of("HELLO", "AUTH", "CLIENT");

    /** An {@link IOException} from either method breaks the connection. */
    interface Hook {
        Hook NONE = command -> {};

        void beforeRequest(String command) throws IOException;

        /** Redis has run the command. */
        default void beforeReply(String command) throws IOException {}
    }

    /** For the check's own work. */
    final Jedis unwatched;

    private final Sandbox lab;
    private final int port;

    WatchedRedis(Sandbox lab) {
        this.lab = lab;
        port = lab.redis().port();
        unwatched = lab.closeLater(new Jedis(Ports.HOST, port));
        unwatched.aclSetUser(USER, "reset", "on", "nopass", "allkeys", "allcommands");
    }

    /** Takes away, or gives back, the answer's permission to use hashes, such as the balances. */
    void allowHashes(boolean allowed) {
        unwatched.aclSetUser(USER, allowed ? "+@hash" : "-@hash");
    }

    /** Its commands go into the story of the message with that id. */
    RedisClient client(String message, Hook hook) {
        var settings =
                DefaultJedisClientConfig.builder().user(USER).password("any").build();
        ConnectionPoolConfig pool = new ConnectionPoolConfig();
        pool.setJmxEnabled(false);
        return lab.closeLater(RedisClient.builder()
                .clientConfig(settings)
                .connectionProvider(new PooledConnectionProvider(
                        new ConnectionFactory(() -> connect(message, hook), settings), pool))
                .build());
    }

    private Socket connect(String message, Hook hook) {
        try {
            return new WatchedSocket(message, hook);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private final class WatchedSocket extends Socket {
        private final String message;
        private final Hook hook;
        private String unanswered;

        WatchedSocket(String message, Hook hook) throws IOException {
            super(Ports.HOST, port);
            this.message = message;
            this.hook = hook;
            setTcpNoDelay(true);
        }

        @Override
        public OutputStream getOutputStream() throws IOException {
            return new FilterOutputStream(super.getOutputStream()) {
                @Override
                public void write(byte[] bytes, int from, int length) throws IOException {
                    // A request's lines are the number of its words, the length of the first, and that word.
                    List<String> lines =
                            new String(bytes, from, length, UTF_8).lines().toList();
                    if (!isClosed() && lines.size() > 2 && !GREETINGS.contains(lines.get(2))) {
                        announce(lines.get(2));
                    }
                    out.write(bytes, from, length);
                }
            };
        }

        private void announce(String command) throws IOException {
            try {
                hook.beforeRequest(command);
            } catch (IOException e) {
                close(); // or Jedis would send the request after all, as it gives the connection up
                throw e;
            }
            lab.journal().note(message, "Redis gets " + command);
            unanswered = command;
        }

        @Override
        public InputStream getInputStream() throws IOException {
            return new FilterInputStream(super.getInputStream()) {
                @Override
                public int read(byte[] bytes, int from, int length) throws IOException {
                    int count = in.read(bytes, from, length);
                    String command = unanswered;
                    unanswered = null;
                    if (command != null) {
                        hook.beforeReply(command);
                    }
                    return count;
                }
            };
        }
    }
}
