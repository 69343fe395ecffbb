package workshop.workqueues;

import workshop.workqueues.solution.Packer;

class PackerSolutionTest extends PackerCheck {
    @Override
    Class<?> answer() {
        return Packer.class;
    }
}
