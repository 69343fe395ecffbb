package workshop.common;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.charset.Charset;
import java.util.HexFormat;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class TextTest {
    @Example
    void anotherCharsetIsRefused() {
        assertThat(Text.of("张三 100".getBytes(UTF_8))).isEqualTo("张三 100");
        assertThatIllegalArgumentException().isThrownBy(() -> Text.of("张三 100".getBytes(Charset.forName("GBK"))));
    }

    @Property(seed = "5672")
    void whatIsShownHoldsEveryByte(@ForAll byte[] body) {
        String shown = Text.show(body);
        String mark = "(not UTF-8) ";

        byte[] back = shown.startsWith(mark)
                ? HexFormat.of().parseHex(shown.substring(mark.length()))
                : shown.getBytes(UTF_8);

        assertThat(back).isEqualTo(body);
    }
}
