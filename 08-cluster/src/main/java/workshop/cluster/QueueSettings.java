package workshop.cluster;

import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * What a queue's settings mean, read from its entry in the management API. A setting comes from an argument of the
 * queue, such as {@code x-message-ttl}, or from a policy, where the same key has no {@code x-}.
 */
record QueueSettings(JsonNode queue) {
    private static final String DEAD_LETTER_EXCHANGE = "dead-letter-exchange";

    /** A stream keeps its messages after they are read, so its depth is no backlog. */
    boolean isStream() {
        return isOfType("stream");
    }

    /** It goes away with its connection, or when nobody has used it for a while. */
    boolean isTemporary() {
        return queue.path("exclusive").asBoolean(false) || isSet("expires");
    }

    /** Its messages expire into a dead-letter exchange. With no consumers, that is a delay queue at work. */
    boolean canBeADelayQueue() {
        if (hasArgument("message-ttl")) {
            return isSet(DEAD_LETTER_EXCHANGE);
        }
        // A policy with a time limit may cover every queue. It must not hide a work queue or a parking queue.
        boolean hasAnotherRole = hasArgument(DEAD_LETTER_EXCHANGE) || hasArgument("delivery-limit");
        return hasPolicy("message-ttl") && hasPolicy(DEAD_LETTER_EXCHANGE) && !hasAnotherRole;
    }

    /** The keys of a policy that make this queue drop messages which it was declared to keep. */
    List<String> lossyPolicyKeys() {
        if (isStream() || !queue.path("durable").asBoolean(false)) {
            return List.of();
        }
        return Stream.of("delivery-limit", "message-ttl", "max-length", "max-length-bytes", "expires", "overflow")
                .filter(key -> hasPolicy(key) && policyDropsMessages(key))
                .toList();
    }

    private boolean policyDropsMessages(String key) {
        if (key.equals("overflow")) { // dropping the oldest also turns at-least-once dead-lettering off
            return argument(key).asString("").equals("reject-publish") && dropsOldestWhenFull();
        }
        // A negative limit means no limit.
        boolean onlyThePolicyLimits =
                policy(key).asLong(-1) >= 0 && argument(key).asLong(-1) < 0;
        return onlyThePolicyLimits
                && switch (key) {
                    case "expires" -> true; // the whole queue is deleted, and nothing is dead-lettered
                    case "max-length", "max-length-bytes" -> dropsOldestWhenFull() && !isSet(DEAD_LETTER_EXCHANGE);
                    default -> !isSet(DEAD_LETTER_EXCHANGE);
                };
    }

    /** If both set the overflow, a quorum queue follows the policy and a classic queue follows its argument. */
    private boolean dropsOldestWhenFull() {
        boolean policyWins = hasPolicy("overflow") && (isOfType("quorum") || !hasArgument("overflow"));
        JsonNode overflow = policyWins ? policy("overflow") : argument("overflow");
        return overflow.isMissingNode() || overflow.asString("").equals("drop-head");
    }

    private boolean isOfType(String type) {
        return queue.path("type").asString("").equals(type);
    }

    private boolean isSet(String key) {
        return hasArgument(key) || hasPolicy(key);
    }

    private boolean hasArgument(String key) {
        return !argument(key).isMissingNode();
    }

    private boolean hasPolicy(String key) {
        return !policy(key).isMissingNode();
    }

    private JsonNode argument(String key) {
        return queue.path("arguments").path("x-" + key);
    }

    /** The broker has already merged the queue's policy and its operator policy. */
    private JsonNode policy(String key) {
        return queue.path("effective_policy_definition").path(key);
    }
}
