package workshop.idempotency;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisClient;
import workshop.common.Broker;
import workshop.common.Redis;
import workshop.idempotency.Strategy.Point;
import workshop.idempotency.payments.SqlConsumer;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Runs every cell of the README's crash matrix, each on a queue of its own, and compares it with the README. */
@LabTest
class CrashMatrixTest {
    private static final List<Point> KILLS = List.of(Point.CLAIMED, Point.EFFECT, Point.BEFORE_ACK);

    /** In each cell, handles two payments, stops in the third, and waits there to be killed. */
    static final class Doomed {
        public static void main(String[] args) throws Exception {
            RedisClient redis = Redis.fromEnvironment();
            Connection connection = Broker.fromEnvironment().connectConsumer("doomed");
            for (Strategy strategy : Strategy.values()) {
                for (Point stop : KILLS) {
                    String cell = cell(strategy, stop);
                    Channel channel = connection.createChannel();
                    handleNext(channel, strategy, cell, redis, Path.of("."), point -> {})
                            .get();
                    handleNext(channel, strategy, cell, redis, Path.of("."), point -> {})
                            .get();
                    var unused = handleNext(channel, strategy, cell, redis, Path.of("."), point -> {
                        if (point == stop) {
                            System.out.println("Stopped in " + cell);
                            new Semaphore(0).acquireUninterruptibly();
                        }
                    });
                }
            }
        }

        private Doomed() {}
    }

    @Test
    void everyCellIsAsTheReadmeSays(Sandbox lab) throws Exception {
        RedisClient redis = Bank.redis(lab);
        Connection connection = lab.factory().newConnection();
        for (Strategy strategy : Strategy.values()) {
            for (Point stop : KILLS) {
                fill(lab, connection, cell(strategy, stop), Ledger.ids(cell(strategy, stop) + "-", 4));
            }
        }

        Engine.SQLITE
                .launch(lab, "doomed", lab.url(), Doomed.class)
                .awaitLines("Stopped in", 18)
                .kill();
        for (String marker : redis.keys(RedisConsumer.MARKER + "*")) {
            if (redis.get(marker).equals("leased")) {
                redis.pexpire(marker, 1); // time passes
            }
        }

        List<String> rows = new ArrayList<>();
        for (Strategy strategy : Strategy.values()) {
            String row = "| " + strategy.title + " | " + race(lab, connection, strategy, redis);
            for (Point stop : KILLS) {
                String cell = cell(strategy, stop);
                Wait.until(
                        "the third is back, beside the fourth",
                        () -> lab.queues().ready(cell) == 2);
                Channel survivor = connection.createChannel();
                handleNext(survivor, strategy, cell, redis, lab.folder(), point -> {})
                        .get();
                handleNext(survivor, strategy, cell, redis, lab.folder(), point -> {})
                        .get();
                row += " | " + verdict(lab, strategy, cell, Ledger.ids(cell + "-", 4));
            }
            rows.add(row + " |");
        }
        assertThat(readme().stream()
                        .map(line -> line.replace("**", ""))
                        .filter(line -> line.matches("\\|.*\\| (once|lost|twice) \\|")))
                .containsExactlyElementsOf(rows);
    }

    /** Two consumers hold a copy each. The first pauses after its claim while the second goes as far as it can. */
    private static String race(Sandbox lab, Connection connection, Strategy strategy, RedisClient redis)
            throws Exception {
        String cell = cell(strategy, "race");
        fill(lab, connection, cell, List.of(cell, cell));
        Semaphore claimed = new Semaphore(0);
        Semaphore resume = new Semaphore(0);
        FutureTask<Void> first = handleNext(connection.createChannel(), strategy, cell, redis, lab.folder(), point -> {
            if (point == Point.CLAIMED) {
                claimed.release();
                resume.acquireUninterruptibly();
            }
        });
        claimed.acquire();
        AtomicBoolean waiting = new AtomicBoolean();
        FutureTask<Void> second = handleNext(
                connection.createChannel(),
                strategy,
                cell,
                redis,
                lab.folder(),
                point -> waiting.set(point == Point.WAITING));
        if (strategy == Strategy.SQL) {
            Thread.sleep(200);
            assertThat(second).as("the database holds the second back").isNotDone();
        } else {
            Wait.until("the second can go no further", () -> second.isDone() || waiting.get());
        }
        resume.release();
        first.get();
        second.get();
        return verdict(lab, strategy, cell, List.of(cell));
    }

    /** Takes a delivery, then handles and acks it on another thread. */
    private static FutureTask<Void> handleNext(
            Channel channel, Strategy strategy, String cell, RedisClient redis, Path folder, Consumer<Point> at)
            throws IOException {
        GetResponse next = channel.basicGet(cell, /* autoAck= */ false);
        long tag = next.getEnvelope().getDeliveryTag();
        FutureTask<Void> task = new FutureTask<>(() -> {
            strategy.handle(cell, tag, Payment.from(next.getProps().getMessageId(), next.getBody()), redis, folder, at);
            channel.basicAck(tag, /* multiple= */ false);
            return null;
        });
        new Thread(task).start();
        return task;
    }

    private static String verdict(Sandbox lab, Strategy strategy, String cell, List<String> ids) throws SQLException {
        Map<String, Long> balances = strategy == Strategy.SQL
                ? SqlConsumer.balances(lab.closeLater(Database.at(lab.folder().resolve(cell + ".db"))))
                : Bank.REDIS.balances(lab);
        balances.keySet().retainAll(ids);
        Ledger ledger = Bank.ledger(ids, balances);
        return ledger.isExact()
                ? "once"
                : (ledger.lost().isEmpty() ? "" : "lost") + (ledger.duplicated().isEmpty() ? "" : "twice");
    }

    private static void fill(Sandbox lab, Connection connection, String cell, List<String> ids) throws Exception {
        connection
                .createChannel()
                .queueDeclare(cell, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, Map.of());
        Bank.send(lab, cell, ids);
    }

    private static String cell(Strategy strategy, Object fault) {
        return "lesson07." + strategy + "." + fault;
    }

    private static List<String> readme() throws Exception {
        Path folder = Path.of(CrashMatrixTest.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        while (!Files.exists(folder.resolve("README.md"))) {
            folder = folder.getParent();
        }
        return Files.readAllLines(folder.resolve("README.md"));
    }
}
