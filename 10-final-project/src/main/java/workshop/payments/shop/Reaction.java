package workshop.payments.shop;

/** What the provider does with one valid request. */
public enum Reaction {
    CHARGE(201, "", "answers"),
    SLOWLY(201, "", "answers slowly"),
    CHARGE_AND_HANG_UP(201, "", "hangs up without an answer"),
    CHARGE_AND_FALL_SILENT(201, "", "never answers"),
    HANG_UP(0, "", "hangs up without a charge"),
    NO_FUNDS(402, "insufficient_funds", "declines the card"),
    EXPIRED(402, "card_expired", "declines the card"),
    BUSY(409, "in_progress", "is still busy with that key"),
    OVERLOADED(429, "too_many_requests", "is overloaded"),
    BROKEN(500, "internal_error", "fails"),
    UNAVAILABLE(503, "unavailable", "fails");

    public final int status;
    public final String error;
    final String words;

    Reaction(int status, String error, String words) {
        this.status = status;
        this.error = error;
        this.words = words;
    }

    boolean charges() {
        return status == 201;
    }
}
