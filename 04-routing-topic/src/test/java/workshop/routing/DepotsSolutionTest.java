package workshop.routing;

import workshop.routing.solution.Depots;

class DepotsSolutionTest extends DepotsCheck {
    @Override
    Class<?> answer() {
        return Depots.class;
    }
}
