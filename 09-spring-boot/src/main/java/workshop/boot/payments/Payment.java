package workshop.boot.payments;

/** An order to be paid, with the id of the message that announced it. */
public record Payment(String messageId, OrderPlaced order) {}
