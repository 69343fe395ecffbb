package workshop.deadletter.parking;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import workshop.common.Problem;

/**
 * Leaves a message that we have taken in its parking queue. Handing it back changes nothing, so that comes first. But
 * under a delivery limit the queue counts each return, and in the end drops the message. There we put a confirmed copy
 * at the back of the queue and ack the original, since a copy starts a new count.
 */
record Keeper(String queue, int deliveryLimit, String user, Channel channel, Sender sender) {
    /** Returns what the user must know, if anything. A message that is not acked goes back when the channel closes. */
    Optional<String> keep(ParkedMessage message) throws IOException, InterruptedException, TimeoutException {
        if (deliveryLimit == DeliveryLimit.NONE) {
            return Optional.empty();
        }
        Content copy = message.copy(Copies.headersOf(message.properties), user);
        Optional<String> change = message.changesInCopy(user);
        if (change.isEmpty() && fits(copy)) {
            replace(message, copy);
            return Optional.empty();
        }

        // No exact copy is possible. Keep the original for as long as that is safe, with one return spare for a crash.
        long safeReturns = deliveryLimit - 1 - message.returns;
        if (safeReturns > 0) {
            return Optional.of("Handed back unchanged, because "
                    + change.map(what -> "in a copy " + what).orElse("its headers are too large to copy")
                    + ". The queue has a delivery limit of " + deliveryLimit + ", so after " + (safeReturns - 1)
                    + " more looks a changed copy must replace it. Lift the limit to avoid that.");
        }

        // Now a changed message is better than a lost one.
        String changes = change.map(what -> "; " + what).orElse("");
        if (fits(copy)) {
            replace(message, copy);
        } else if (fits(copy.withShortHistory())) {
            replace(message, copy.withShortHistory());
            changes += "; its x-death headers did not fit, and only the last queue and reason are kept";
        } else {
            replace(message, copy.wrapped());
            changes += "; its headers did not fit, and are kept in its body until it is replayed";
        }
        return Optional.of("Replaced by a changed copy, so that no delivery limit drops it" + changes + ".");
    }

    private boolean fits(Content copy) throws IOException {
        try {
            return Copies.fits(copy.properties(), channel.getConnection().getFrameMax());
        } catch (IllegalArgumentException notEncoded) {
            return true; // its size is not the trouble: the sender will say what is
        }
    }

    private void replace(ParkedMessage message, Content copy)
            throws IOException, InterruptedException, TimeoutException {
        Optional<String> refusal = sender.send(queue, copy);
        if (refusal.isPresent()) {
            throw new Problem(
                    "Stopped at " + message.id() + ", whose copy was refused: " + refusal.get()
                            + ". It is handed back, which counts toward the delivery limit of " + queue + ".",
                    "before you look again, give the queue a policy with delivery-limit -1");
        }
        channel.basicAck(message.tag, /* multiple= */ false);
    }
}
