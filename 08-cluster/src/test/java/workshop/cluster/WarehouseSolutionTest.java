package workshop.cluster;

import workshop.cluster.solution.Warehouse;

class WarehouseSolutionTest extends WarehouseCheck {
    @Override
    Class<?> answer() {
        return Warehouse.class;
    }
}
