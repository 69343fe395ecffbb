package workshop.view.scene;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The arguments of a queue or an exchange together with its policy, by the names that a policy uses. */
record Settings(Map<String, Object> values) {
    /** An argument overrides the policy. Of two limits, though, the lower one counts. */
    static Settings of(@Nullable Map<String, Object> arguments, @Nullable Map<String, Object> policy) {
        Map<String, Object> values = new HashMap<>(policy == null ? Map.of() : policy);
        (arguments == null ? Map.<String, Object>of() : arguments).forEach((name, value) -> {
            if (value != null) {
                values.merge(name.replaceFirst("^x-", ""), plain(value), Settings::stricter);
            }
        });
        return new Settings(values);
    }

    /** The same value whether it came over AMQP or as JSON. */
    static Object plain(Object value) {
        if (value instanceof Double || value instanceof Float) {
            return ((Number) value).doubleValue();
        }
        return value instanceof Number number ? (Object) number.longValue() : value.toString();
    }

    @Nullable
    String text(String name) {
        Object value = values.get(name);
        return value == null ? null : value.toString();
    }

    /** -1 if it is not set. */
    long number(String name) {
        return values.get(name) instanceof Number number ? number.longValue() : -1;
    }

    private static Object stricter(Object byPolicy, Object byArgument) {
        return byPolicy instanceof Number one
                        && byArgument instanceof Number other
                        && one.longValue() >= 0
                        && (other.longValue() < 0 || one.longValue() < other.longValue())
                ? byPolicy
                : byArgument;
    }
}
