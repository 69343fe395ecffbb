package workshop.pubsub;

import workshop.pubsub.solution.Services;

class ServicesSolutionTest extends ServicesCheck {
    @Override
    Answer answer() {
        return Services::subscribe;
    }
}
