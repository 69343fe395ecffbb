package workshop.lab;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;
import static org.junit.platform.commons.support.AnnotationSupport.isAnnotated;

import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import workshop.lab.journal.Story;
import workshop.lab.server.Download;
import workshop.lab.server.LabException;
import workshop.lab.server.Os;
import workshop.lab.server.Server;

/** Opens a {@link Sandbox} before each test, outside its time limit. JUnit closes it afterwards. */
final class LabExtension implements BeforeEachCallback, ParameterResolver, TestExecutionExceptionHandler {
    private volatile int downloadsBefore;

    @Override
    public void beforeEach(ExtensionContext context) {
        try {
            sandbox(context);
        } catch (Exception | AssertionError | LinkageError e) { // the code under test has not run yet
            throw LabException.explaining(e, "The private servers failed", "run " + Os.LAUNCHER + " doctor");
        }
        downloadsBefore = Download.count();
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Sandbox.class;
    }

    @Override
    public Sandbox resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return sandbox(context);
    }

    /** Blames the machine where it is at fault. Else it adds the events that led to a check's failure, below the cause. */
    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        if (failure instanceof TimeoutException && Download.count() != downloadsBefore) {
            Download.awaitEnd();
            throw new LabException("Time ran out because a server had to be downloaded.\nNext: run it again", failure);
        }
        sandbox(context).servers().forEach(Server::requireHealth);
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
