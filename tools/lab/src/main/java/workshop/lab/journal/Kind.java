package workshop.lab.journal;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;

/** The kinds of event. Each is also a moment that a fault can wait for: the first event of that kind. */
public enum Kind implements Predicate<Event> {
    CONNECT,
    OPEN_CHANNEL,
    DECLARE_EXCHANGE,
    /** Also a passive declaration, which only asks. */
    DECLARE_QUEUE,
    BIND,
    UNBIND,
    /** Of a queue or an exchange. */
    DELETE,
    PURGE,
    PREFETCH,
    CONFIRM_MODE,
    TRANSACTION_MODE,
    COMMIT,
    ROLLBACK,
    CONSUME,
    /** A {@code basicGet}, whether or not it finds a message. */
    GET,
    PUBLISH,
    /** RabbitMQ has taken a published message: a confirm, or the answer to a commit. */
    CONFIRM,
    /** RabbitMQ refuses a published message. */
    NACK,
    RETURN,
    DELIVER,
    /** By the client, or inferred under {@code autoAck}. */
    ACK,
    /** A client's {@code basicReject} or {@code basicNack}. */
    REJECT,
    /** Inferred: the channel of a delivery ended before its ack, so the queue takes it back. */
    REQUEUE,
    /** Of a consumer, by either side. */
    CANCEL,
    BLOCKED,
    UNBLOCKED,
    CLOSE_CHANNEL,
    /** Of a connection, by either side or by its loss. */
    CLOSE,
    /** From here on, a connection's bytes pass through unread. */
    UNDECODED,
    FAULT,
    /** What a test saw off the wire, such as an effect. */
    NOTE;

    @Override
    public boolean test(Event event) {
        return event.kind() == this;
    }

    /** The event of this kind for the message with that id or text. */
    public Predicate<Event> of(String message) {
        return event -> test(event) && event.isAbout(message);
    }

    /** The n-th event of this kind from now on, counting from 1. It serves one fault only. */
    public Predicate<Event> number(long n) {
        return nth(this, n);
    }

    /** The same for any events that match. */
    public static Predicate<Event> nth(Predicate<Event> wanted, long n) {
        AtomicLong seen = new AtomicLong();
        return event -> wanted.test(event) && seen.addAndGet(event.count()) >= n;
    }
}
