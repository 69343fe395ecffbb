package workshop.payments.solution;

import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import workshop.common.Text;

/** A valid order. */
record Order(String id, long amountCents, String card, String customer) {
    private static final long MOST_CENTS = 1_000_000_000_000L;

    /** Reads field by field. Binding to the record would turn an amount of 12.5 into 12, without a word. */
    static Order from(byte[] body) throws Hopeless {
        JsonNode json;
        try {
            json = JsonMapper.shared().readTree(Text.of(body));
        } catch (JacksonException | IllegalArgumentException e) {
            throw new Hopeless("the order is not JSON in UTF-8");
        }
        String id = text(json, "orderId");
        if (!id.matches("[A-Za-z0-9-]{1,64}")) {
            throw new Hopeless("orderId is not 1 to 64 letters, digits and hyphens");
        }
        JsonNode amount = json.path("amountCents");
        long cents = amount.isIntegralNumber() && amount.canConvertToLong() ? amount.longValue() : 0;
        if (cents < 1 || cents > MOST_CENTS) {
            throw new Hopeless("amountCents is not a whole number from 1 to " + MOST_CENTS);
        }
        return new Order(id, cents, text(json, "card"), text(json, "customer"));
    }

    private static String text(JsonNode json, String field) throws Hopeless {
        String text = json.path(field).stringValue("");
        if (text.isEmpty()) {
            throw new Hopeless(field + " is missing, empty or not a string");
        }
        return text;
    }
}
