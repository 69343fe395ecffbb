package workshop.routing;

import workshop.routing.solution.Depots;

class DepotsSolutionTest extends DepotsCheck {
    @Override
    Answer answer() {
        return Depots::declare;
    }
}
