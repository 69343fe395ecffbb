package workshop.boot.orders;

import workshop.boot.solution.OrderTaker;

class OrderTakerSolutionTest extends OrderTakerCheck {
    @Override
    Class<?> answer() {
        return OrderTaker.class;
    }
}
