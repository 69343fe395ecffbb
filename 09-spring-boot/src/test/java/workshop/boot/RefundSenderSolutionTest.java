package workshop.boot;

import workshop.boot.solution.RefundSender;

class RefundSenderSolutionTest extends RefundSenderCheck {
    @Override
    Class<?> answer() {
        return RefundSender.class;
    }
}
