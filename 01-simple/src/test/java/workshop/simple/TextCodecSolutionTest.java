package workshop.simple;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import workshop.simple.solution.TextCodec;

class TextCodecSolutionTest extends TextCodecCheck {
    @Override
    Class<?> answer() {
        return TextCodec.class;
    }

    @Test
    void refusesBytesThatAreNotUtf8() {
        assertThatIllegalArgumentException().isThrownBy(() -> TextCodec.fromBody("crème".getBytes(ISO_8859_1)));
    }
}
