package workshop.cluster;

import workshop.cluster.solution.Payments;

class PaymentsSolutionTest extends PaymentsCheck {
    @Override
    Answer answer() {
        return Payments::declare;
    }
}
