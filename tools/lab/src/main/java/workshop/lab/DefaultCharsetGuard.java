package workshop.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.util.Objects;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.extension.AfterTestExecutionCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Fails an answer that names no charset, where no message can show that mistake: in a JVM whose default is UTF-8, as is
 * usual under Maven or an IDE. It looks for the two calls in the compiled answer. {@code ./workshop} does not need this,
 * since it runs checks with another default.
 */
final class DefaultCharsetGuard implements AfterTestExecutionCallback {
    @Override
    public void afterTestExecution(ExtensionContext context) {
        Class<?> check = context.getRequiredTestClass();
        boolean hasPassed = context.getExecutionException().isEmpty();
        if (hasPassed
                && check.getSimpleName().endsWith("Check")
                && Charset.defaultCharset().equals(UTF_8)) {
            String answer = check.getPackageName() + ".exercise."
                    + check.getSimpleName().replaceFirst("Check$", "");
            ReflectionSupport.tryToLoadClass(answer, check.getClassLoader())
                    .ifSuccess(DefaultCharsetGuard::expectNamedCharsets);
        }
    }

    static void expectNamedCharsets(Class<?> answer) {
        for (Class<?> part : answer.getNestMembers()) {
            String code = disassemble(part);
            if (code.contains("java/lang/String.getBytes:()[B") || code.contains("java/lang/String.\"<init>\":([B)V")) {
                throw new AssertionError(answer.getSimpleName()
                        + " calls getBytes() or new String(bytes) with no charset.\n"
                        + "That works in this JVM, and garbles \"crème\" in one with another default. Name UTF_8.");
            }
        }
    }

    private static String disassemble(Class<?> type) {
        String file = "/" + type.getName().replace('.', '/') + ".class";
        StringWriter code = new StringWriter();
        PrintWriter out = new PrintWriter(code);
        int status = ToolProvider.findFirst("javap")
                .orElseThrow(() -> new IllegalStateException("A check needs a JDK, and this Java has no javap."))
                .run(
                        out,
                        out,
                        "-p",
                        "-v",
                        Objects.requireNonNull(type.getResource(file)).toString());
        if (status != 0) {
            throw new IllegalStateException("Could not read " + file + ": " + code);
        }
        return code.toString();
    }
}
