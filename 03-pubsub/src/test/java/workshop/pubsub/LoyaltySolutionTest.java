package workshop.pubsub;

import workshop.pubsub.solution.Loyalty;

class LoyaltySolutionTest extends LoyaltyCheck {
    @Override
    Class<?> answer() {
        return Loyalty.class;
    }
}
