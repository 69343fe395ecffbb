package workshop.idempotency;

import workshop.idempotency.solution.OrderDesk;

class OrderDeskSolutionTest extends OrderDeskCheck {
    @Override
    Class<?> answer() {
        return OrderDesk.class;
    }
}
