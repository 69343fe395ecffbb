package workshop.payments.shop;

/**
 * An order as the shop knows it.
 *
 * @param flaw why the body is no valid order, or the empty text
 */
@SuppressWarnings("ArrayRecordComponent") // its id tells it from the others
public record Purchase(String id, long amountCents, String card, String customer, byte[] body, Luck luck, String flaw) {
    @Override
    public String toString() {
        return id;
    }
}
