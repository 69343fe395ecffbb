package workshop.payments.exercise;

/** Your payment service. The README of this lesson is its specification. */
public final class PaymentService {
    private PaymentService() {}

    public static void main(String[] args) throws Exception {
        // TODO: build the service, one stage at a time.
    }
}
