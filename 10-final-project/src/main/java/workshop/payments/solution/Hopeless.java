package workshop.payments.solution;

/** A failure that no retry can mend. Its message is the reason to park the order with. */
final class Hopeless extends Exception {
    private static final long serialVersionUID = 1L;

    Hopeless(String reason) {
        super(reason);
    }
}
