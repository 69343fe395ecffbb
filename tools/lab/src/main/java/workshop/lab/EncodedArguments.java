package workshop.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.stream.Stream;

/** Carries arguments that are not ASCII to a main. On Windows, and in the C locale, Java would turn letters into "?". */
final class EncodedArguments {
    private EncodedArguments() {}

    /** Takes a main class and its arguments, and returns what to put in their place. */
    static List<String> of(List<String> mainAndArguments) {
        return Stream.concat(
                        Stream.of(EncodedArguments.class.getName()),
                        mainAndArguments.stream().map(word -> URLEncoder.encode(word, UTF_8)))
                .toList();
    }

    public static void main(String[] args) throws Throwable {
        List<String> words =
                Stream.of(args).map(word -> URLDecoder.decode(word, UTF_8)).toList();
        Method main = Class.forName(words.get(0)).getMethod("main", String[].class);
        main.setAccessible(true);
        try {
            main.invoke(null, (Object) words.stream().skip(1).toArray(String[]::new));
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
