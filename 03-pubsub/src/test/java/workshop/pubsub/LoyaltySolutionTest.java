package workshop.pubsub;

import workshop.pubsub.solution.Loyalty;

class LoyaltySolutionTest extends LoyaltyCheck {
    @Override
    Answer answer() {
        return Loyalty::subscribe;
    }
}
