package workshop.idempotency;

import workshop.idempotency.solution.Cashier;

class CashierSolutionTest extends CashierCheck {
    @Override
    Answer answer() {
        return Cashier::handle;
    }
}
