package workshop.idempotency;

import workshop.idempotency.solution.Fulfilment;

class FulfilmentSolutionTest extends FulfilmentCheck {
    @Override
    Class<?> answer() {
        return Fulfilment.class;
    }
}
