package workshop.boot;

import workshop.boot.solution.ReceiptRelay;

class ReceiptRelaySolutionTest extends ReceiptRelayCheck {
    @Override
    Class<?> answer() {
        return ReceiptRelay.class;
    }
}
