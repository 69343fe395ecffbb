package workshop.boot.payments;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** The table of markers: the ids of the messages that have had their effect. */
@Component
public class Inbox {
    private static final int DELETED_AT_ONCE = 10_000;

    private final JdbcClient jdbc;
    private final Duration rememberFor;

    Inbox(JdbcClient jdbc, PaymentsProperties properties) {
        this.jdbc = jdbc;
        this.rememberFor = properties.rememberFor();
    }

    /**
     * Marks the ids in the caller's transaction, and returns those that were new. If another transaction is marking one
     * of them, this waits for its outcome. The ids are sorted, so that two such transactions cannot deadlock.
     */
    @Transactional(propagation = Propagation.MANDATORY)
    public Set<String> mark(List<String> ids) {
        return query("""
                INSERT INTO inbox (message_id) SELECT id FROM unnest(?) AS id ORDER BY id
                ON CONFLICT DO NOTHING RETURNING message_id""", ids);
    }

    /** Which of the ids are marked. It only saves needless work: a rival may mark another one a moment later. */
    public Set<String> marked(List<String> ids) {
        return query("SELECT message_id FROM inbox WHERE message_id = ANY (?)", ids);
    }

    @Scheduled(initialDelay = 1, fixedDelay = 10, timeUnit = MINUTES)
    public void forgetOldMarkers() {
        int deleted;
        do {
            deleted = jdbc.sql("""
                            DELETE FROM inbox WHERE message_id IN (
                                SELECT message_id FROM inbox WHERE handled_at < now() - interval '1 millisecond' * ?
                                LIMIT ? FOR UPDATE SKIP LOCKED)""")
                    .params(rememberFor.toMillis(), DELETED_AT_ONCE)
                    .update();
        } while (deleted == DELETED_AT_ONCE);
    }

    private Set<String> query(String sql, List<String> ids) {
        Object array = ids.toArray(String[]::new);
        return new HashSet<>(jdbc.sql(sql).param(array).query(String.class).list());
    }
}
