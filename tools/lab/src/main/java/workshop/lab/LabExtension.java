package workshop.lab;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;
import static org.junit.platform.commons.support.AnnotationSupport.isAnnotated;

import java.util.List;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import workshop.lab.journal.Story;

/** Opens a {@link Sandbox} before each test, outside its time limit. JUnit closes it afterwards. */
final class LabExtension implements BeforeEachCallback, ParameterResolver, TestExecutionExceptionHandler {
    @Override
    public void beforeEach(ExtensionContext context) {
        sandbox(context);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Sandbox.class;
    }

    @Override
    public Sandbox resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return sandbox(context);
    }

    /** Adds the events that led to a check's failure, below its sentence of cause. */
    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        if (failure instanceof AssertionError && isAnnotated(context.getRequiredTestClass(), ExerciseCheck.class)) {
            String cause = String.valueOf(failure.getMessage()).strip();
            List<String> story = Story.behind(cause, sandbox(context).journal().events());
            if (!story.isEmpty()) {
                throw new AssertionError(cause + "\n" + Story.HEADING + "\n  " + String.join("\n  ", story), failure);
            }
        }
        throw failure;
    }

    private static Sandbox sandbox(ExtensionContext context) {
        Class<?> tests = context.getRequiredTestClass();
        int nodes = findAnnotation(tests, LabTest.class)
                .map(LabTest::nodes)
                .or(() -> findAnnotation(tests, ExerciseCheck.class).map(ExerciseCheck::nodes))
                .orElse(1);
        return context.getStore(ExtensionContext.Namespace.create(LabExtension.class))
                .computeIfAbsent(Sandbox.class, key -> Sandbox.open(nodes), Sandbox.class);
    }
}
