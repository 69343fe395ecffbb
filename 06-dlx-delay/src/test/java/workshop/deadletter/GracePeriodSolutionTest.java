package workshop.deadletter;

import workshop.deadletter.solution.GracePeriod;

class GracePeriodSolutionTest extends GracePeriodCheck {
    @Override
    Answer answer() {
        return GracePeriod::declare;
    }
}
