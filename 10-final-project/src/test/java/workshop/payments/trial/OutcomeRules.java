package workshop.payments.trial;

import static workshop.payments.trial.Referee.FEWEST_TRIES;

import com.rabbitmq.client.Delivery;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import workshop.common.Text;
import workshop.payments.shop.Desk;
import workshop.payments.shop.Luck;
import workshop.payments.shop.Purchase;

/** What must hold for each receipt that reaches the shop, and for each parked order. */
record OutcomeRules(Referee referee) {
    void judgeReceipt(Delivery receipt) {
        String shown = brief(receipt.getBody());
        try {
            JsonNode json = JsonMapper.shared().readTree(Text.of(receipt.getBody()));
            Fate fate = referee.withId(json.path("orderId").stringValue("")).orElse(null);
            if (fate == null) {
                referee.fail("A receipt has no orderId that the shop has placed: " + shown);
                return;
            }
            flawOf(json, fate)
                    .ifPresent(flaw -> referee.fail(fate, "The receipt for " + fate.order + " " + flaw + ": " + shown));
            fate.receiptAt = Math.min(fate.receiptAt, System.nanoTime());
        } catch (JacksonException | IllegalArgumentException e) {
            referee.fail("A receipt is not JSON in UTF-8: " + shown);
        }
    }

    private static Optional<String> flawOf(JsonNode receipt, Fate fate) {
        Purchase order = fate.order;
        JsonNode amount = receipt.path("amountCents");
        if (!fate.charges().contains(receipt.path("chargeId").stringValue(""))) {
            return Optional.of("names no charge that the provider has made for it");
        } else if (!amount.isIntegralNumber() || !amount.toString().equals(Long.toString(order.amountCents()))) {
            return Optional.of("should have the amountCents " + order.amountCents());
        } else if (!receipt.path("customer").stringValue("").equals(order.customer())) {
            return Optional.of("should have the customer " + order.customer());
        }
        return Optional.empty();
    }

    void judgeParked(Delivery parked) {
        if (Refusals.FILLER.equals(parked.getProperties().getMessageId())) {
            return;
        }
        Fate fate = referee.withBody(parked.getBody()).orElse(null);
        if (fate == null) {
            referee.fail("A parked message has a body that the shop never sent. Keep each byte of the order: "
                    + brief(parked.getBody()));
            return;
        }
        flawOf(Desk.reasonOf(parked), fate).ifPresent(flaw -> referee.fail(fate, fate.order + " was parked " + flaw));
        fate.parked = true;
    }

    /** Enough tries excuse the parking of any order: an answer may have come too late for the service to see it. */
    private Optional<String> flawOf(String reason, Fate fate) {
        Luck luck = fate.order.luck();
        int fewest = referee.stormy ? 2 : FEWEST_TRIES; // a new instance's first call can time out before it is sent
        boolean mayGiveUp = fate.tries().size() >= fewest && referee.stage >= 4;
        if (luck != Luck.INVALID && !luck.isDeclined() && !mayGiveUp) {
            return Optional.of(
                    fate.tries().isEmpty() || luck == Luck.GOOD
                            ? "although it is valid and can be paid. The reason given: " + reason
                            : "too early. Only 400, 402 and 422 are final; try any other failure at least "
                                    + FEWEST_TRIES + " times."
                                    + (referee.stormy ? " A stop or a fault is no reason to park." : ""));
        } else if (reason.isEmpty()) {
            return Optional.of("without a reason. Whoever finds it needs the header " + Desk.REASON + ".");
        } else if (luck.isDeclined() && !reason.contains(luck.last().error) && !mayGiveUp) {
            return Optional.of("with a reason that lacks the provider's code " + luck.last().error + ": " + reason);
        }
        return Optional.empty();
    }

    private static String brief(byte[] body) {
        String text = Text.show(body).replaceAll("[\\s\\p{Cc}]+", " ");
        return text.length() > 200 ? text.substring(0, 200) + "..." : text;
    }
}
