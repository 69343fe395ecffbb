package workshop.cluster;

import workshop.cluster.solution.BatchSender;

class BatchSenderSolutionTest extends BatchSenderCheck {
    @Override
    Class<?> answer() {
        return BatchSender.class;
    }
}
