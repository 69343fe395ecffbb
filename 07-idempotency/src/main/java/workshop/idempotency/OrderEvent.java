package workshop.idempotency;

/** Says that an order has reached a state. As text: {@code order-1 PAID}. */
public record OrderEvent(String order, State state) {
    /** In the order in which an order passes through them. No event says {@code NEW}. */
    public enum State {
        NEW(0),
        CREATED(1),
        PAID(2),
        SHIPPED(3);

        private final int step;

        State(int step) {
            this.step = step;
        }

        /** 1 for the state right after the other, 0 for the same, and negative for an earlier one. */
        public int stepsAfter(State other) {
            return step - other.step;
        }
    }

    public static OrderEvent from(String text) {
        String[] words = text.strip().split(" (?=(CREATED|PAID|SHIPPED)$)", -1);
        if (words.length != 2) {
            throw new IllegalArgumentException("it is not an order followed by CREATED, PAID or SHIPPED");
        }
        return new OrderEvent(words[0], State.valueOf(words[1]));
    }

    public String text() {
        return order + " " + state;
    }
}
