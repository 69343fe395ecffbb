package workshop.boot;

import workshop.boot.solution.ListenerSetup;

class ListenerSetupSolutionTest extends ListenerSetupCheck {
    @Override
    Class<?> answer() {
        return ListenerSetup.class;
    }
}
