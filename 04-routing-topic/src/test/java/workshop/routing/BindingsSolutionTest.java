package workshop.routing;

import workshop.routing.solution.Bindings;

class BindingsSolutionTest extends BindingsCheck {
    @Override
    Answer answer() {
        return Bindings::bind;
    }
}
