package workshop.workqueues;

import workshop.workqueues.solution.Packer;

class PackerSolutionTest extends PackerCheck {
    @Override
    Answer answer() {
        return Packer::consume;
    }
}
