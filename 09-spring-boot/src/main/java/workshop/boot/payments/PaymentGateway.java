package workshop.boot.payments;

/** The payment provider: a call to another system, which no transaction of ours can undo. */
public interface PaymentGateway {
    /**
     * Charges the customer, or throws. A crash can repeat the call, so the provider must charge only once for each key.
     * Give the call a time limit, such as 5 seconds.
     */
    void charge(String idempotencyKey, OrderPlaced order);
}
