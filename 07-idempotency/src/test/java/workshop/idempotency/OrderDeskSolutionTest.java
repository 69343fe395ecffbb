package workshop.idempotency;

import workshop.idempotency.solution.OrderDesk;

class OrderDeskSolutionTest extends OrderDeskCheck {
    @Override
    Answer answer() {
        return OrderDesk::place;
    }
}
