package workshop.pubsub;

import workshop.pubsub.solution.Refunds;

class RefundsSolutionTest extends RefundsCheck {
    @Override
    Class<?> answer() {
        return Refunds.class;
    }
}
