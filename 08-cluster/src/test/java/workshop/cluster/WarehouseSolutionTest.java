package workshop.cluster;

import workshop.cluster.solution.Warehouse;

class WarehouseSolutionTest extends WarehouseCheck {
    @Override
    Answer answer() {
        return Warehouse::start;
    }
}
