package workshop.idempotency;

import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.sqlite.Function;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.params.SetParams;
import workshop.idempotency.payments.SqlConsumer;

/** The rows of the README's crash matrix. The last two run the lesson's stores; do not copy the others. */
enum Strategy {
    TAG("Keyed on the delivery tag"),
    LOOK_UP("Look up, work, store"),
    CLAIM("Claim first"),
    LEASE("Lease and done marker"),
    LUA("Marker and effect in one Lua script"),
    SQL("Marker and effect in one SQL transaction");

    /** Where a consumer can be stopped. At WAITING it has found another consumer's lease. */
    enum Point {
        CLAIMED,
        EFFECT,
        BEFORE_ACK,
        WAITING
    }

    final String title;

    Strategy(String title) {
        this.title = title;
    }

    /** Handles a payment, and reports each point that it passes. The cell keeps one run's keys apart from the rest. */
    void handle(String cell, long tag, Payment payment, RedisClient redis, Path folder, Consumer<Point> at)
            throws Exception {
        String marker = RedisConsumer.MARKER + (this == TAG ? cell + tag : payment.id());
        Runnable work = () -> {
            at.accept(Point.CLAIMED);
            redis.hincrBy(RedisConsumer.BALANCES, payment.account(), payment.cents());
            at.accept(Point.EFFECT);
        };
        switch (this) {
            case TAG, LOOK_UP -> {
                if (!redis.exists(marker)) {
                    work.run();
                    redis.set(marker, "done");
                }
            }
            case CLAIM -> {
                if (redis.set(marker, "claimed", SetParams.setParams().nx()) != null) {
                    work.run();
                }
            }
            case LEASE -> {
                Supplier<String> lease = () -> redis.setGet(
                        marker, "leased", SetParams.setParams().nx().ex(600));
                String held = lease.get();
                while ("leased".equals(held)) {
                    at.accept(Point.WAITING);
                    Thread.sleep(10);
                    held = lease.get();
                }
                if (held == null) {
                    work.run();
                    redis.set(marker, "done");
                }
            }
            case LUA -> {
                // The script runs inside Redis, so the closest that a consumer can die is just before or after it.
                at.accept(Point.CLAIMED);
                new RedisConsumer(redis, Store.WINDOW).apply(List.of(payment));
                at.accept(Point.EFFECT);
            }
            case SQL -> {
                try (Database database =
                        Database.at(folder.resolve(cell + ".db")).withTables(SqlConsumer.TABLES)) {
                    database.transaction(sql -> reportFromInside(sql, at));
                    new SqlConsumer(database, Store.WINDOW).applyPatiently(List.of(payment), () -> false);
                }
            }
        }
        at.accept(Point.BEFORE_ACK);
    }

    /** Triggers stop the store's own transaction between its statements, and before its commit. */
    private static int reportFromInside(java.sql.Connection sql, Consumer<Point> at) throws SQLException {
        Function.create(sql, "reach", new Function() {
            @Override
            protected void xFunc() throws SQLException {
                at.accept(Point.valueOf(value_text(0)));
            }
        });
        Database.update(sql, "CREATE TEMP TRIGGER a BEFORE INSERT ON balances BEGIN SELECT reach('CLAIMED'); END");
        return Database.update(sql, "CREATE TEMP TRIGGER b AFTER INSERT ON balances BEGIN SELECT reach('EFFECT'); END");
    }
}
