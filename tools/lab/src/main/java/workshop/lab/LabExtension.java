package workshop.lab;

import static org.junit.platform.commons.support.AnnotationSupport.findAnnotation;

import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Opens a {@link Sandbox} before each test, outside its time limit. JUnit closes it afterwards. */
final class LabExtension implements BeforeEachCallback, ParameterResolver {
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
