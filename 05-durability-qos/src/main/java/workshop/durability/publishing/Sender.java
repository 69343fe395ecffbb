package workshop.durability.publishing;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Problem;
import workshop.durability.Order;
import workshop.durability.Shop;

/** Three ways to know that the broker has your orders. Give each one thread, and a channel of its own on a connection with automatic recovery off. */
public interface Sender {
    /** Returns only once every order is in the queue. If it throws, some may be there all the same. */
    void send(Iterable<Order> orders) throws IOException, InterruptedException, TimeoutException;

    /**
     * One transaction for each call. If the caller's orders fail halfway, none of them is sent. It is here to be timed: do
     * not copy it, since a commit does not report that a full quorum queue has dropped an order.
     */
    static Sender transactional(Channel channel, String queue) throws IOException {
        Runnable throwIfNotTaken = watchAnswers(channel, queue);
        channel.txSelect();
        return orders -> {
            try {
                publish(channel, queue, orders);
            } catch (RuntimeException e) {
                if (channel.isOpen()) { // closing rolls back by itself
                    channel.txRollback();
                }
                throw e;
            }
            channel.txCommit();
            throwIfNotTaken.run();
        };
    }

    /** One wait for each call: pass one order to confirm them one at a time, or many for a batch. */
    static Sender confirming(Channel channel, String queue) throws IOException {
        Runnable throwIfNotTaken = watchAnswers(channel, queue);
        channel.confirmSelect();
        return orders -> {
            publish(channel, queue, orders);
            channel.waitForConfirmsOrDie(30_000); // a nack or a timeout throws, and closes the channel
            throwIfNotTaken.run();
        };
    }

    /** Keeps sending while the confirms come in. */
    static Sender asynchronous(ConfirmedPublisher publisher, String queue) {
        return orders -> {
            List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
            orders.forEach(order -> outcomes.add(Producer.publish(publisher, queue, order)));
            outcomes.forEach(CompletableFuture::join); // so that nothing is still on its way if the next line throws
            outcomes.forEach(outcome -> outcome.join().orThrow());
        };
    }

    private static void publish(Channel channel, String queue, Iterable<Order> orders) throws IOException {
        for (Order order : orders) {
            channel.basicPublish(Shop.EXCHANGE, queue, /* mandatory= */ true, order.properties(), order.body());
        }
    }

    /**
     * A return comes before the confirm or the answer to the commit, so ask after those. Nacks are watched too, since
     * {@code waitForConfirmsOrDie} can miss one that arrives just as the wait starts.
     */
    private static Runnable watchAnswers(Channel channel, String queue) {
        AtomicBoolean returned = new AtomicBoolean();
        AtomicBoolean nacked = new AtomicBoolean();
        channel.addReturnListener(message -> returned.set(true));
        channel.addConfirmListener((number, multiple) -> {}, (number, multiple) -> nacked.set(true));
        return () -> {
            if (returned.getAndSet(false)) {
                throw new Problem("An order came back: no queue is bound for " + queue + ".", "declare it and resend");
            } else if (nacked.getAndSet(false)) {
                throw new Problem("An order was refused: " + queue + " is full or unavailable.", "resend later");
            }
        };
    }
}
