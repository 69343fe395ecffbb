package workshop.workqueues;

import workshop.workqueues.solution.SafeWorker;

class SafeWorkerSolutionTest extends SafeWorkerCheck {
    @Override
    Answer answer() {
        return SafeWorker::consume;
    }
}
