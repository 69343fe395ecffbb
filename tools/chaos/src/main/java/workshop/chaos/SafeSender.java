package workshop.chaos;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.idempotency.Payment;
import workshop.lab.Ledger;

/** The course's publisher, used as an application should: what is not confirmed is sent again, with the same id. */
final class SafeSender implements Sender {
    private final BlockingQueue<String> unconfirmed = new LinkedBlockingQueue<>();
    private final ConfirmedPublisher publisher;
    private final Ledger ledger;

    SafeSender(Broker broker, Ledger ledger) {
        this.publisher = new ConfirmedPublisher(broker, "chaos producer");
        this.ledger = ledger;
    }

    @Override
    public void send(String order) {
        publish(order);
        String again = unconfirmed.poll();
        if (again != null) {
            publish(again);
        }
    }

    private void publish(String order) {
        var unused = publisher
                .publish("", SystemUnderTest.QUEUE, order, new Payment(order, order, 1).body(""))
                .thenAccept(outcome -> {
                    if (outcome.isConfirmed()) {
                        ledger.confirmed(order);
                    } else {
                        unconfirmed.add(order);
                    }
                });
    }

    @Override
    public void finish() throws InterruptedException {
        while (ledger.confirmedCount() < ledger.sentCount()) {
            String order = unconfirmed.poll(20, MILLISECONDS);
            if (order != null) {
                publish(order);
            }
        }
    }

    @Override
    public void close() {
        publisher.close();
    }
}
