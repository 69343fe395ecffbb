package workshop.idempotency;

import workshop.idempotency.solution.Fulfilment;

class FulfilmentSolutionTest extends FulfilmentCheck {
    @Override
    Answer answer() {
        return Fulfilment::apply;
    }
}
