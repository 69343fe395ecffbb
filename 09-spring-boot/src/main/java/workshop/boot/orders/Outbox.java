package workshop.boot.orders;

import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Component;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;

/** The table of events that the broker has not confirmed yet. Every method works in its caller's transaction. */
@Component
public class Outbox {
    /** In characters. A batch must fit in the heap, and an event over the broker's 16 MiB could never be sent. */
    private static final int LARGEST_EVENT = 100_000;

    record Row(UUID id, String type, String body, @Nullable String traceparent) {}

    /** Tells the relay of this instance that there is work. */
    record Added() {}

    private final JdbcClient jdbc;
    private final JsonMapper json;
    private final Traces traces;
    private final ApplicationEventPublisher events;

    Outbox(JdbcClient jdbc, JsonMapper json, Traces traces, ApplicationEventPublisher events) {
        this.jdbc = jdbc;
        this.json = json;
        this.traces = traces;
        this.events = events;
    }

    /** The event is published if the caller's transaction commits. Without a transaction, this throws. */
    @Transactional(propagation = Propagation.MANDATORY)
    public void add(String type, Object event) {
        String body = json.writeValueAsString(event);
        Assert.isTrue(
                body.length() <= LARGEST_EVENT, "An event must not be longer than " + LARGEST_EVENT + " characters");
        jdbc.sql("INSERT INTO outbox (id, type, body, traceparent) VALUES (?, ?, ?, ?)")
                .param(UUID.randomUUID())
                .param(type)
                .param(body)
                .param(traces.current())
                .update();
        events.publishEvent(new Added());
    }

    /** Locks the oldest rows that are due and that no other relay holds. */
    List<Row> claim(int limit) {
        return jdbc.sql("""
                        SELECT id, type, body, traceparent FROM outbox WHERE due_at <= now()
                        ORDER BY due_at LIMIT ? FOR UPDATE SKIP LOCKED""")
                .param(limit)
                .query((row, number) -> new Row(
                        row.getObject("id", UUID.class),
                        row.getString("type"),
                        row.getString("body"),
                        row.getString("traceparent")))
                .list();
    }

    void delete(List<UUID> ids) {
        jdbc.sql("DELETE FROM outbox WHERE id = ANY (?)")
                .param(ids.toArray(UUID[]::new))
                .update();
    }

    /** Each row waits twice as long as the last time, up to 32 times the first delay. */
    void postpone(List<UUID> ids, Duration firstDelay) {
        jdbc.sql("""
                        UPDATE outbox SET attempts = attempts + 1,
                            due_at = clock_timestamp() + interval '1 millisecond' * ? * 2 ^ least(attempts, 5)
                        WHERE id = ANY (?)""")
                .param(firstDelay.toMillis())
                .param(ids.toArray(UUID[]::new))
                .update();
    }

    /** How long the oldest event has waited, or 0 if none waits. */
    double ageInSeconds() {
        return jdbc.sql("SELECT coalesce(extract(epoch FROM clock_timestamp() - min(created_at)), 0) FROM outbox")
                .query(Double.class)
                .single();
    }
}
