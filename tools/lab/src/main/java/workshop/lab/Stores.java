package workshop.lab;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.Socket;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import workshop.lab.server.LabException;
import workshop.lab.server.Ports;
import workshop.lab.server.Postgres;
import workshop.lab.server.Server;

/** One test's Redis and PostgreSQL, each made ready on first use. */
final class Stores implements AutoCloseable {
    private final String database;
    private @Nullable Server redis;
    private @Nullable Postgres postgres;

    Stores(String database) {
        this.database = database;
    }

    synchronized Server redis() {
        if (redis == null) {
            redis = Lab.redis();
            try (Socket socket = Ports.connect(redis.port())) {
                socket.getOutputStream().write("FLUSHALL\r\n".getBytes(US_ASCII));
                if (socket.getInputStream().read() != '+') {
                    throw new LabException("Redis refused FLUSHALL.");
                }
            } catch (IOException e) {
                throw new LabException("Could not empty Redis.", e);
            }
        }
        return redis;
    }

    synchronized Stream<Server> inUse() {
        return Stream.concat(Stream.ofNullable(redis), Stream.ofNullable(postgres));
    }

    synchronized boolean usesRedis() {
        return redis != null;
    }

    synchronized Server postgres() {
        if (postgres == null) {
            postgres = Lab.postgres();
            postgres.createDatabase(database);
        }
        return postgres;
    }

    String postgresUrl(int port) {
        postgres();
        return Postgres.url(port, database);
    }

    @Override
    public synchronized void close() {
        if (postgres != null) {
            postgres.thaw();
            Lab.discardDatabase(database);
        }
    }
}
