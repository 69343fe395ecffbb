package workshop.idempotency;

import workshop.idempotency.solution.Bookkeeper;

class BookkeeperSolutionTest extends BookkeeperCheck {
    @Override
    Answer answer() {
        return Bookkeeper::handle;
    }
}
