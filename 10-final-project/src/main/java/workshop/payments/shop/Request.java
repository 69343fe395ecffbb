package workshop.payments.shop;

import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import workshop.common.Text;

/** The body of a request for a charge. A field that cannot be read is empty, or 0. */
public record Request(String orderId, long amountCents, String card) {
    static Request from(byte[] body) {
        try {
            JsonNode json = JsonMapper.shared().readTree(Text.of(body));
            JsonNode amount = json.path("amountCents");
            return new Request(
                    json.path("orderId").stringValue(""),
                    amount.isIntegralNumber() && amount.canConvertToLong() ? amount.longValue() : 0,
                    json.path("card").stringValue(""));
        } catch (JacksonException | IllegalArgumentException notJson) {
            return new Request("", 0, "");
        }
    }

    /** The error code for the first field that is wrong, or the empty text. */
    String error() {
        if (!orderId.matches("[A-Za-z0-9-]{1,64}")) {
            return "invalid_order_id";
        } else if (amountCents < 1 || amountCents > 1_000_000_000_000L) {
            return "invalid_amount";
        }
        return card.isEmpty() ? "invalid_card" : "";
    }
}
