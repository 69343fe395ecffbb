package workshop.simple;

import workshop.simple.solution.Inbox;

class InboxSolutionTest extends InboxCheck {
    @Override
    Answer answer() {
        return Inbox::run;
    }
}
