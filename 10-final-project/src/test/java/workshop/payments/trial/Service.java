package workshop.payments.trial;

import java.nio.file.Path;
import java.util.List;
import workshop.lab.Child;
import workshop.lab.answer.Options;

/** How to start the service under test. */
public record Service(List<String> command, Path folder) {
    private static final String EXERCISE = "workshop.payments.exercise.PaymentService";

    /** The command after {@code --}, or else the exercise. That is found by name, so a command needs none that compiles. */
    public static Service ofTheLearner() {
        if (!Options.command().isEmpty()) {
            return new Service(Options.command(), Options.folder());
        }
        try {
            return of(Class.forName(EXERCISE, /* initialize= */ false, Service.class.getClassLoader()));
        } catch (ClassNotFoundException e) {
            throw new AssertionError("There is no class " + EXERCISE + ". Keep its name and its package.", e);
        }
    }

    public static Service solution() {
        return of(workshop.payments.solution.PaymentService.class);
    }

    private static Service of(Class<?> main) {
        return new Service(
                Child.javaCommand(main, List.of(), List.of()), Path.of("").toAbsolutePath());
    }
}
