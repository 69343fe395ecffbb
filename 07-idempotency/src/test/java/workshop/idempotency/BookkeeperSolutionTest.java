package workshop.idempotency;

import workshop.idempotency.solution.Bookkeeper;

class BookkeeperSolutionTest extends BookkeeperCheck {
    @Override
    Class<?> answer() {
        return Bookkeeper.class;
    }
}
