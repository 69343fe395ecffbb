package workshop.workqueues;

import workshop.workqueues.solution.SafeWorker;

class SafeWorkerSolutionTest extends SafeWorkerCheck {
    @Override
    Class<?> answer() {
        return SafeWorker.class;
    }
}
