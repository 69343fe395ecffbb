package workshop.view.scene;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** From an exchange to a queue or another exchange, each given by the id of its box. */
record Binding(String from, String to, String key, Map<String, Object> arguments) {
    static Binding of(String from, String to, String key, @Nullable Map<String, Object> arguments) {
        Map<String, Object> plain = new TreeMap<>();
        if (arguments != null) {
            arguments.forEach((name, value) -> plain.put(name, value == null ? "" : Settings.plain(value)));
        }
        return new Binding(from, to, key, plain);
    }

    Route route() {
        return new Route("binding", from, to, arguments.isEmpty() ? key : arguments.toString());
    }

    /** False too for an exchange type from a plugin, whose rules are not known here. */
    boolean matches(String exchangeType, String routingKey, Map<String, Object> headers) {
        return switch (exchangeType) {
            case "fanout" -> true;
            case "direct" -> key.equals(routingKey);
            case "topic" -> topicMatches(words(key), words(routingKey));
            case "headers" -> headersMatch(headers);
            default -> false;
        };
    }

    String explain(String exchangeType, String routingKey, boolean matches) {
        String key = "the key \"" + routingKey + "\"";
        String own = "the binding \"" + this.key + "\"";
        return switch (exchangeType) {
            case "fanout" -> "it is bound, and a fanout ignores the key";
            case "direct" -> key + (matches ? " equals " : " differs from ") + own;
            case "topic" -> key + (matches ? " matches " : " does not match ") + own;
            case "headers" -> "the headers " + (matches ? "match" : "do not match") + " the binding " + arguments;
            default -> "not known: a plugin decides for an exchange of type " + exchangeType;
        };
    }

    private static List<String> words(String key) {
        return key.isEmpty() ? List.of() : List.of(key.split("\\.", -1));
    }

    /** For each word of the pattern in turn, {@code covered[n]} says whether the pattern so far covers n words. */
    private static boolean topicMatches(List<String> pattern, List<String> words) {
        boolean[] covered = new boolean[words.size() + 1];
        covered[0] = true;
        for (String wanted : pattern) {
            boolean[] next = new boolean[covered.length];
            for (int n = 0; n < next.length; n++) {
                next[n] = wanted.equals("#")
                        ? covered[n] || (n > 0 && next[n - 1])
                        : n > 0 && covered[n - 1] && (wanted.equals("*") || wanted.equals(words.get(n - 1)));
            }
            covered = next;
        }
        return covered[words.size()];
    }

    private boolean headersMatch(Map<String, Object> headers) {
        String mode = String.valueOf(arguments.getOrDefault("x-match", "all"));
        List<Boolean> results = arguments.entrySet().stream()
                .filter(wanted -> !wanted.getKey().equals("x-match"))
                .filter(wanted -> mode.endsWith("-with-x") || !wanted.getKey().startsWith("x-"))
                .map(wanted -> {
                    Object given = headers.get(wanted.getKey());
                    return given != null && Settings.plain(given).equals(wanted.getValue());
                })
                .toList();
        return mode.startsWith("any") ? results.contains(true) : !results.contains(false);
    }
}
