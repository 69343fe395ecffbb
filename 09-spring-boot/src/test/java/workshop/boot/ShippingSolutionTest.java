package workshop.boot;

import workshop.boot.solution.Shipping;

class ShippingSolutionTest extends ShippingCheck {
    @Override
    Class<?> answer() {
        return Shipping.class;
    }
}
