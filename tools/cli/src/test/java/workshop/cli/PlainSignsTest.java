package workshop.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlainSignsTest {
    @ParameterizedTest
    @CsvSource({"UTF-8, ✓ é ✗ · ▁█", "windows-1252, + é x . 18", "IBM437, + é x . 18", "GBK, + é x . 18"})
    void aPassAndAFailureLookDifferentOnEveryConsole(Charset charset, String shown) {
        ByteArrayOutputStream screen = new ByteArrayOutputStream();
        PrintStream out = PlainSigns.ifNeeded(new PrintStream(screen, true, charset), charset);

        out.print("✓ é ");
        out.printf("%s · ", "✗");
        out.println("▁█");

        assertThat(screen.toString(charset)).isEqualTo(shown + System.lineSeparator());
    }
}
