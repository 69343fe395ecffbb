package workshop.pubsub;

import workshop.pubsub.solution.Services;

class ServicesSolutionTest extends ServicesCheck {
    @Override
    Class<?> answer() {
        return Services.class;
    }
}
