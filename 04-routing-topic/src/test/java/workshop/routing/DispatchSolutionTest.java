package workshop.routing;

import workshop.routing.solution.Dispatch;

class DispatchSolutionTest extends DispatchCheck {
    @Override
    Class<?> answer() {
        return Dispatch.class;
    }
}
