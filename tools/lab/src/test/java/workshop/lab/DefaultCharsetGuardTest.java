package workshop.lab;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class DefaultCharsetGuardTest {
    @SuppressWarnings("DefaultCharset")
    static final class Careless {
        static byte[] toBody(String text) {
            return text.getBytes();
        }

        private Careless() {}
    }

    @Test
    void findsACallWithNoCharsetInANestedClass() {
        assertThatThrownBy(() -> DefaultCharsetGuard.expectNamedCharsets(Careless.class))
                .hasMessageContaining("with no charset");
    }

    @Test
    void acceptsAClassThatNamesItsCharset() {
        assertThatCode(() -> DefaultCharsetGuard.expectNamedCharsets(Queues.class))
                .doesNotThrowAnyException();
    }
}
