package workshop.payments.trial;

import static workshop.payments.trial.Referee.FEWEST_TRIES;
import static workshop.payments.trial.Referee.MOST_TRIES;

import workshop.payments.shop.Entry;
import workshop.payments.shop.Luck;
import workshop.payments.shop.Purchase;
import workshop.payments.shop.Request;

/** What must hold in the provider's books. */
record ChargeRules(Referee referee) {
    void judge(Entry entry) {
        Fate fate = referee.withId(entry.request().orderId().strip()).orElse(null);
        if (entry.status() == 404) {
            referee.fail("The service called the provider with another method or path than POST /charges.");
        } else if (fate != null) {
            judge(entry, fate);
        } else if (entry.charged()) {
            referee.fail("The provider was asked to charge " + entry.request().orderId() + ", which nobody placed.");
        } else if (referee.stage < 3) { // from then on, this may be an invalid order that was passed on as it is
            referee.fail("The provider finds no orderId in the service's request. Is its body JSON, in UTF-8?");
        }
    }

    private void judge(Entry entry, Fate fate) {
        Purchase order = fate.order;
        Request asked = entry.request();
        int tries = fate.tries().size();
        if (order.luck() == Luck.INVALID) {
            if (entry.charged()) {
                referee.fail(fate, order + " was charged, although " + order.flaw() + ". Park an invalid order.");
            }
        } else if (asked.amountCents() != order.amountCents() || !asked.card().equals(order.card())) {
            referee.fail(
                    fate,
                    "%s is for %d cents on %s, but the provider was asked for %d cents on \"%s\"."
                            .formatted(order, order.amountCents(), order.card(), asked.amountCents(), asked.card()));
        } else if (entry.status() == 422) {
            referee.fail(fate, order + " was sent with the idempotency key of another order, which only looks alike.");
        } else if (referee.stage >= 5 && entry.charged() && fate.charges().size() > 1) {
            referee.fail(
                    fate,
                    order + " was charged twice. The provider knows a repeat only by its Idempotency-Key. That must be"
                            + " the same for each try, each copy of the order and each instance.");
        } else if (order.luck().isDeclined() && tries >= FEWEST_TRIES && !referee.stormy) {
            referee.fail(fate, order + " is tried again and again, although its card is declined. Park it at once.");
        } else if (order.luck() == Luck.DOWN && tries > MOST_TRIES * (referee.stormy ? 5 : 1)) {
            referee.fail(fate, order + " was tried " + tries + " times. The service must give up, and park it.");
        }
    }
}
