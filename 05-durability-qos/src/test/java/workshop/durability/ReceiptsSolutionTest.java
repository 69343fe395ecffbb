package workshop.durability;

import java.util.function.Consumer;
import workshop.durability.solution.Receipts;

class ReceiptsSolutionTest extends ReceiptsCheck {
    @Override
    Answer answer(Consumer<String> onAccepted, Consumer<String> onRefused) {
        Receipts receipts = new Receipts(onAccepted, onRefused);
        return new Answer(receipts, receipts::expect);
    }
}
