package workshop.durability;

import workshop.durability.solution.Dispatcher;

class DispatcherSolutionTest extends DispatcherCheck {
    @Override
    Class<?> answer() {
        return Dispatcher.class;
    }
}
