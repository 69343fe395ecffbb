package workshop.routing;

import workshop.routing.solution.Timeline;

class TimelineSolutionTest extends TimelineCheck {
    @Override
    Class<?> answer() {
        return Timeline.class;
    }
}
