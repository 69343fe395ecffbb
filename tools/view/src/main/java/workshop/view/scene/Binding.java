package workshop.view.scene;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import workshop.lab.Topics;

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
            case "topic" -> Topics.match(key, routingKey);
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
