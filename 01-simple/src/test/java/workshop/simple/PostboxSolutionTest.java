package workshop.simple;

import workshop.simple.solution.Postbox;

class PostboxSolutionTest extends PostboxCheck {
    @Override
    Class<?> answer() {
        return Postbox.class;
    }
}
