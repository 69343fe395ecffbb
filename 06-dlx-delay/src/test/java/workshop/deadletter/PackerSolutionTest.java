package workshop.deadletter;

import workshop.deadletter.solution.Packer;

class PackerSolutionTest extends PackerCheck {
    @Override
    Answer answer() {
        return Packer::consume;
    }
}
