package workshop.simple;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.simple.exercise.TextCodec;

@ExerciseCheck
class TextCodecCheck {
    private static final String ORDER = "crème brûlée, 绿茶, чай, 🍵";

    Class<?> answer() {
        return TextCodec.class;
    }

    @Test
    void textSurvivesAJvmWithAnotherDefaultCharset(Sandbox lab) throws Exception {
        Hello.declare(lab.channel());
        lab.queues().publish("", Hello.QUEUE, List.of(ORDER));
        byte[] fromTheShop = lab.queues().drain(Hello.QUEUE).get(0).getBody();

        List<String> lines = lab.launch(
                        "warehouse",
                        Map.of("-Dfile.encoding", "ISO-8859-1"),
                        Warehouse.class,
                        answer().getName(),
                        encode(fromTheShop))
                .awaitSuccess()
                .lines();

        String read = decode(lines.get(lines.size() - 2));
        assertThat(read)
                .withFailMessage(
                        "The shop sent \"%s\" and the warehouse read \"%s\".%n"
                                + "A body is only bytes, and fromBody did not read them as UTF-8.",
                        ORDER, read.replaceAll("\\p{Cc}", "?"))
                .isEqualTo(ORDER);
        String written = decode(lines.get(lines.size() - 1));
        assertThat(written)
                .withFailMessage(
                        "The warehouse sent \"%s\" and the shop read \"%s\".%n"
                                + "toBody did not write the text as UTF-8.",
                        ORDER, written)
                .isEqualTo(ORDER);
    }

    private static String encode(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    private static String decode(String line) {
        return new String(Base64.getDecoder().decode(line), UTF_8);
    }

    /** Uses the answer in a JVM of its own, the only place where the default charset can be chosen. */
    public static final class Warehouse {
        public static void main(String[] args) throws Exception {
            Class<?> codec = Class.forName(args[0]);
            Object read = codec.getMethod("fromBody", byte[].class)
                    .invoke(null, Base64.getDecoder().decode(args[1]));
            Object written = codec.getMethod("toBody", String.class).invoke(null, ORDER);
            System.out.println("\n" + encode(String.valueOf(read).getBytes(UTF_8)) + "\n" + encode((byte[]) written));
        }
    }
}
