package workshop.simple;

import workshop.simple.solution.Checkout;

class CheckoutSolutionTest extends CheckoutCheck {
    @Override
    Answer answer() {
        return Checkout::send;
    }
}
