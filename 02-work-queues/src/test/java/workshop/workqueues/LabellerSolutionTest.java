package workshop.workqueues;

import workshop.workqueues.solution.Labeller;

class LabellerSolutionTest extends LabellerCheck {
    @Override
    Class<?> answer() {
        return Labeller.class;
    }
}
