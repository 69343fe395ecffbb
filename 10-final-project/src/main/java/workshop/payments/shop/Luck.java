package workshop.payments.shop;

import static workshop.payments.shop.Reaction.BROKEN;
import static workshop.payments.shop.Reaction.BUSY;
import static workshop.payments.shop.Reaction.CHARGE;
import static workshop.payments.shop.Reaction.CHARGE_AND_FALL_SILENT;
import static workshop.payments.shop.Reaction.CHARGE_AND_HANG_UP;
import static workshop.payments.shop.Reaction.HANG_UP;
import static workshop.payments.shop.Reaction.NO_FUNDS;
import static workshop.payments.shop.Reaction.OVERLOADED;
import static workshop.payments.shop.Reaction.SLOWLY;
import static workshop.payments.shop.Reaction.UNAVAILABLE;

import java.util.List;

/** What lies ahead of an order. Nothing in the order gives it away. */
public enum Luck {
    GOOD,
    SLOW,
    INVALID,
    DECLINED,
    EXPIRED,
    FLAKY,
    OVERLOAD,
    DOWN,
    LOST,
    SILENT;

    /** The provider's reaction to each try. The last one repeats. */
    List<Reaction> reactions() {
        return switch (this) {
            case GOOD, INVALID -> List.of(CHARGE);
            case SLOW -> List.of(SLOWLY);
            case DECLINED -> List.of(NO_FUNDS);
            case EXPIRED -> List.of(Reaction.EXPIRED);
            case FLAKY -> List.of(BROKEN, HANG_UP, CHARGE);
            case OVERLOAD -> List.of(OVERLOADED, CHARGE);
            case DOWN -> List.of(UNAVAILABLE);
            case LOST -> List.of(CHARGE_AND_HANG_UP, BUSY, CHARGE);
            case SILENT -> List.of(CHARGE_AND_FALL_SILENT, CHARGE);
        };
    }

    /** Whether the order should end with a receipt. If not, it should be parked. */
    public boolean canBePaid() {
        return this != INVALID && last().charges();
    }

    public boolean isDeclined() {
        return last().status == 402;
    }

    public Reaction last() {
        return reactions().get(reactions().size() - 1);
    }
}
