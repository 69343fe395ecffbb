package workshop.durability;

import workshop.durability.solution.OrderBook;

class OrderBookSolutionTest extends OrderBookCheck {
    @Override
    Answer answer() {
        return OrderBook::record;
    }
}
