package workshop.idempotency.ids;

import java.time.Instant;
import java.util.function.LongSupplier;

/** Ids that sort by time and need no server: 41 bits of milliseconds, 10 of worker number and 12 of sequence. */
public final class Snowflake {
    private static final long EPOCH = Instant.parse("2025-01-01T00:00:00Z").toEpochMilli();
    private static final int WORKER_BITS = 10;
    private static final int SEQUENCE_BITS = 12;

    private final long worker;
    private final LongSupplier clock;
    private long millis;
    private long sequence;

    /** No two running producers may share a worker number, and a restart must outlast any step back of the clock. */
    public Snowflake(int worker, LongSupplier clock) {
        if (worker < 0 || worker >= 1 << WORKER_BITS) {
            throw new IllegalArgumentException("A worker number is from 0 to 1023, not " + worker);
        }
        this.worker = worker;
        this.clock = clock;
    }

    public synchronized long next() {
        long now = clock.getAsLong() - EPOCH;
        if (now > millis) {
            millis = now;
            sequence = 0;
        } else if (++sequence == 1 << SEQUENCE_BITS) { // the clock stood still or stepped back: count on without it
            millis++;
            sequence = 0;
        }
        return (millis << (WORKER_BITS + SEQUENCE_BITS)) | (worker << SEQUENCE_BITS) | sequence;
    }
}
