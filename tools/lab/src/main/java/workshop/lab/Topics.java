package workshop.lab;

import java.util.List;

/** How a topic exchange compares a routing key with a binding's pattern. */
public final class Topics {
    private Topics() {}

    public static boolean match(String pattern, String routingKey) {
        // Most patterns differ from a key before their first wildcard, which is quick to see.
        // The dot in front of that wildcard is left out, because "order.#" matches "order".
        int plain = 0;
        while (plain < pattern.length() && pattern.charAt(plain) != '*' && pattern.charAt(plain) != '#') {
            plain++;
        }
        return routingKey.regionMatches(0, pattern, 0, Math.max(0, plain - 1))
                && match(words(pattern), words(routingKey));
    }

    private static List<String> words(String key) {
        return key.isEmpty() ? List.of() : List.of(key.split("\\.", -1));
    }

    /** For each word of the pattern in turn, {@code covered[n]} says whether the pattern so far covers n words. */
    private static boolean match(List<String> pattern, List<String> words) {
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
}
