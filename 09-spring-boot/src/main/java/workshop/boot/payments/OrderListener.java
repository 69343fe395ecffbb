package workshop.boot.payments;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.stereotype.Component;

/** Reads, charges and books a batch of orders. When it returns, each is booked, waiting for a retry, or parked. */
@Component
class OrderListener {
    private static final Logger log = LoggerFactory.getLogger(OrderListener.class);

    private record Arrival(Message message, Payment payment) {}

    private final OrderReader reader;
    private final Inbox inbox;
    private final PaymentGateway gateway;
    private final PaymentService payments;
    private final Failures failures;
    private final Outages outages;
    private final Suspects suspects;
    private final Traces traces;
    private final Duration timeLimit;

    OrderListener(
            OrderReader reader,
            Inbox inbox,
            PaymentGateway gateway,
            PaymentService payments,
            Failures failures,
            Outages outages,
            Suspects suspects,
            Traces traces,
            PaymentsProperties properties) {
        this.reader = reader;
        this.inbox = inbox;
        this.gateway = gateway;
        this.payments = payments;
        this.failures = failures;
        this.outages = outages;
        this.suspects = suspects;
        this.traces = traces;
        this.timeLimit = properties.batchTimeLimit();
    }

    /** The container acks the batch when this returns, and hands it back if this throws. */
    @RabbitListener(queues = "${payments.queue}")
    void onOrders(List<Message> batch) {
        Instant deadline = Instant.now().plus(timeLimit);
        if (batch.stream().anyMatch(Suspects::isSuspect)) {
            batch.forEach(message -> suspects.handleAlone(message, () -> handle(List.of(message), deadline)));
        } else {
            handle(batch, deadline);
        }
    }

    private void handle(List<Message> batch, Instant deadline) {
        List<Arrival> readable = read(batch);
        List<Arrival> charged = charge(withoutRepeats(readable), deadline);
        if (!charged.isEmpty()) {
            book(charged);
        }
    }

    private List<Arrival> read(List<Message> batch) {
        List<Arrival> readable = new ArrayList<>();
        for (Message message : batch) {
            try {
                readable.add(new Arrival(message, reader.read(message)));
            } catch (RuntimeException e) {
                failures.park(message, e);
            }
        }
        return readable;
    }

    /** It also keeps us from charging a backlog while the database is away. */
    private List<Arrival> withoutRepeats(List<Arrival> arrivals) {
        List<String> ids =
                arrivals.stream().map(each -> each.payment().messageId()).toList();
        Set<String> done = outages.waitOut(() -> inbox.marked(ids));
        return arrivals.stream()
                .filter(each -> !done.contains(each.payment().messageId()))
                .toList();
    }

    /** Outside the transaction, so that a slow provider holds no connection and no lock. */
    private List<Arrival> charge(List<Arrival> arrivals, Instant deadline) {
        List<Arrival> charged = new ArrayList<>();
        for (Arrival arrival : arrivals) {
            if (Instant.now().isAfter(deadline)) {
                failures.postpone(arrival.message());
                continue;
            }
            Payment payment = arrival.payment();
            try {
                traces.inSpan("charge", arrival.message(), () -> gateway.charge(payment.messageId(), payment.order()));
                charged.add(arrival);
            } catch (RuntimeException e) {
                failures.retry(arrival.message(), e);
            }
        }
        return charged;
    }

    /** One commit for all. If that fails, one commit for each, to find the message that is at fault. */
    private void book(List<Arrival> arrivals) {
        try {
            int booked = outages.waitOut(
                    () -> payments.book(arrivals.stream().map(Arrival::payment).toList()));
            log.info("Booked {} payment(s)", booked);
        } catch (Outages.ShuttingDown e) {
            throw e;
        } catch (RuntimeException e) {
            if (arrivals.size() > 1) {
                arrivals.forEach(arrival -> book(List.of(arrival)));
            } else if (Outages.isBadData(e)) {
                failures.park(arrivals.get(0).message(), e);
            } else {
                failures.retry(arrivals.get(0).message(), e);
            }
        }
    }
}
