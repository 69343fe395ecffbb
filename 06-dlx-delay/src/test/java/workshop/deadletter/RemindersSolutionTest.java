package workshop.deadletter;

import workshop.deadletter.solution.Reminders;

class RemindersSolutionTest extends RemindersCheck {
    @Override
    Answer answer() {
        return Reminders::schedule;
    }
}
