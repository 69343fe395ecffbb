package workshop.simple;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.InvocationTargetException;
import java.nio.charset.Charset;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.answer.LongText;
import workshop.simple.exercise.TextCodec;

@ExerciseCheck
class TextCodecCheck {
    /** After the first: spaces and line ends, signs that a clean-up would drop or change, no text, and a long one. */
    private static final List<String> TEXTS = List.of(
            "crème brûlée, 绿茶, чай, 🍵",
            "  Two teas?\r\nOne + 100% milk\t\n",
            "\uFEFFcafe\u0301 \uFFFD \0",
            "Ã© is not é",
            "",
            LongText.TEXT);

    private static final String NORMALISED =
            " changed a letter to another Unicode form of it, such as e and an accent to é.\n"
                    + "The two look the same, and are not equal. Do not normalise the text.";

    Class<?> answer() {
        return TextCodec.class;
    }

    @Test
    void textSurvivesAJvmWithAnotherDefaultCharset(Sandbox lab) throws Exception {
        // One of the two places is this JVM, and the other gets a JVM of its own.
        boolean thisIsTheShop = Charset.defaultCharset().equals(UTF_8);
        Map<String, String> charset = Map.of("-Dfile.encoding", thisIsTheShop ? "ISO-8859-1" : "UTF-8");
        Child other = lab.launch("the other JVM", charset, OtherJvm.class, answer().getName());
        String here = firstFault(answer());

        List<String> lines = other.awaitSuccess().lines();

        String there = new String(Base64.getDecoder().decode(lines.get(lines.size() - 1)), UTF_8);
        for (String fault : thisIsTheShop ? List.of(there, here) : List.of(here, there)) {
            assertThat(fault).withFailMessage(fault).isEmpty();
        }
    }

    /** Empty if the answer works in this JVM. */
    private static String firstFault(Class<?> codec) throws ReflectiveOperationException {
        String place = Charset.defaultCharset().equals(UTF_8) ? "shop" : "warehouse";
        for (String text : TEXTS) {
            byte[] body = text.getBytes(UTF_8);
            try {
                Object read = codec.getMethod("fromBody", byte[].class).invoke(null, body.clone());
                if (isNormalised(text, String.valueOf(read))) {
                    return "fromBody" + NORMALISED;
                }
                if (!text.equals(read)) {
                    return "The bytes for " + quote(text) + " came, and the " + place + " read " + quote(read) + ".\n"
                            + "A body is only bytes, and fromBody did not read them as UTF-8, or changed the text.";
                }
                byte[] written =
                        (byte[]) codec.getMethod("toBody", String.class).invoke(null, text);
                if (written != null && isNormalised(text, new String(written, UTF_8))) {
                    return "toBody" + NORMALISED;
                }
                if (!Arrays.equals(written, body)) {
                    return "The " + place + " sent " + quote(text) + ", which arrived as "
                            + quote(written == null ? null : new String(written, UTF_8)) + ".\n"
                            + "toBody did not write the text as UTF-8, or changed it.";
                }
            } catch (InvocationTargetException e) {
                return "In the " + place + ", the text " + quote(text) + " caused " + e.getCause();
            }
        }
        return "";
    }

    private static boolean isNormalised(String text, String result) {
        return !text.equals(result)
                && Normalizer.normalize(text, Normalizer.Form.NFKD)
                        .equals(Normalizer.normalize(result, Normalizer.Form.NFKD));
    }

    private static String quote(Object value) {
        String text = String.valueOf(value)
                .replace("\r", "\\r")
                .replace("\n", "\\n")
                .replace("\t", "\\t")
                .replaceAll("[\\p{Cc}\\p{Cf}]", "?");
        return '"'
                + (text.length() > 60
                        ? text.substring(0, 20) + "...\" (" + text.length() + " characters)"
                        : text + '"');
    }

    /** Uses the answer in a JVM of its own, the only place where the default charset can be chosen. */
    public static final class OtherJvm {
        public static void main(String[] args) throws Exception {
            String fault = firstFault(Class.forName(args[0]));
            System.out.println("\n" + Base64.getEncoder().encodeToString(fault.getBytes(UTF_8)));
        }
    }
}
