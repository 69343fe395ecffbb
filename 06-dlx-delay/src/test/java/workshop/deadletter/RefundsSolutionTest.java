package workshop.deadletter;

import workshop.common.ConfirmedPublisher;
import workshop.deadletter.solution.Refunds;

class RefundsSolutionTest extends RefundsCheck {
    @Override
    Answer answer(ConfirmedPublisher publisher) {
        return new Refunds(publisher)::retryOrPark;
    }
}
