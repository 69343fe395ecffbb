package workshop.common;

/** How a publish ended. */
public record Outcome(Status status, String reason) {
    static final Outcome CONFIRMED = new Outcome(Status.CONFIRMED, "the broker took responsibility for it");

    /** Anything but {@code CONFIRMED} means that the message is still the caller's to keep. */
    public enum Status {
        /** Every queue that it was routed to, and there was at least one, has it. */
        CONFIRMED,
        /** No queue is bound for it. */
        UNROUTABLE,
        /** A full queue, a missing exchange, a bad message, no room to send. A queue may still have a copy. */
        REFUSED,
        /** No answer came in time. It may have arrived, or may yet: if you send it again, keep its id. */
        UNKNOWN
    }

    public boolean isConfirmed() {
        return status == Status.CONFIRMED;
    }

    /** For a caller that cannot go on without the confirm. */
    public void orThrow() {
        if (!isConfirmed()) {
            throw new Problem("A message was not confirmed. " + status + ": " + reason, "mend that, and resend it");
        }
    }
}
