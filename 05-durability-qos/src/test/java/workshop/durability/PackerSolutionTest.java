package workshop.durability;

import workshop.durability.solution.Packer;

class PackerSolutionTest extends PackerCheck {
    @Override
    Class<?> answer() {
        return Packer.class;
    }
}
