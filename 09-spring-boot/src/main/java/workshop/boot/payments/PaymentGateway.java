package workshop.boot.payments;

/** The payment provider: a call to another system, which no transaction of ours can undo. */
public interface PaymentGateway {
    /**
     * Charges the customer, or throws. A crash can repeat the call, so the provider must charge only once for each key.
     * Give the call a time limit, such as 5 seconds. All prefetched messages must get their turn before the broker's
     * consumer timeout: 200 calls in 30 minutes.
     */
    void charge(String idempotencyKey, OrderPlaced order);
}
