package workshop.workqueues;

import workshop.workqueues.solution.PackingLine;

class PackingLineSolutionTest extends PackingLineCheck {
    @Override
    Answer answer() {
        return PackingLine::consume;
    }
}
