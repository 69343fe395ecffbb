package workshop.idempotency;

import workshop.idempotency.solution.Cashier;

class CashierSolutionTest extends CashierCheck {
    @Override
    Class<?> answer() {
        return Cashier.class;
    }
}
