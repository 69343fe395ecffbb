package workshop.cluster;

import workshop.cluster.solution.BatchSender;

class BatchSenderSolutionTest extends BatchSenderCheck {
    @Override
    Answer answer() {
        return BatchSender::send;
    }
}
