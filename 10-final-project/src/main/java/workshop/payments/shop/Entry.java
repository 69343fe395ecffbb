package workshop.payments.shop;

import org.jspecify.annotations.Nullable;

/**
 * One line of the provider's books: a request, and what came of it.
 *
 * @param reaction null if the request was wrong
 * @param result the id of the charge if the status is 201, and otherwise the error code
 * @param charged whether this request moved money. One that repeats a key does not.
 */
public record Entry(
        Request request, long nanos, @Nullable Reaction reaction, int status, String result, boolean charged) {
    /** Such as "the provider charges order-7 499 cents as ch_3, and never answers". */
    @Override
    public String toString() {
        String order = request.orderId().matches("[\\w-]{1,64}") ? request.orderId() : "a request";
        if (reaction == null) {
            return "the provider refuses " + order + ": " + status + " " + result;
        } else if (charged) {
            return "the provider charges %s %d cents as %s, and %s"
                    .formatted(order, request.amountCents(), result, reaction.words);
        } else if (reaction.charges()) {
            return "the provider knows the key of " + order + ", finds " + result + ", and " + reaction.words;
        }
        return "asked for " + order + ", the provider " + reaction.words
                + (status == 0 ? "" : ": " + status + " " + result);
    }
}
