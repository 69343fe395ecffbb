package workshop.durability;

import workshop.durability.solution.Packer;

class PackerSolutionTest extends PackerCheck {
    @Override
    Answer answer() {
        return Packer::start;
    }
}
