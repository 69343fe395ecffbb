package workshop.deadletter;

import workshop.deadletter.solution.Reminders;

class RemindersSolutionTest extends RemindersCheck {
    @Override
    Class<?> answer() {
        return Reminders.class;
    }
}
