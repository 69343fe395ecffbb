package workshop.workqueues;

import workshop.workqueues.solution.Labeller;

class LabellerSolutionTest extends LabellerCheck {
    @Override
    Answer answer() {
        return Labeller::consume;
    }
}
