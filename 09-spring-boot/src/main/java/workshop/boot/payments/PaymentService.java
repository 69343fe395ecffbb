package workshop.boot.payments;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class PaymentService {
    private final Inbox inbox;
    private final JdbcTemplate jdbc;

    PaymentService(Inbox inbox, JdbcTemplate jdbc) {
        this.inbox = inbox;
        this.jdbc = jdbc;
    }

    /** Writes markers and payments in one transaction, and skips the repeats. Returns how many it has booked. */
    @Transactional
    public int book(List<Payment> payments) {
        Set<String> fresh = inbox.mark(payments.stream().map(Payment::messageId).toList());
        List<Object[]> rows = new ArrayList<>();
        for (Payment payment : payments) {
            if (fresh.remove(payment.messageId())) { // "remove", because one batch can hold two copies
                OrderPlaced order = payment.order();
                rows.add(new Object[] {order.orderId(), order.customer(), order.cents()});
            }
        }
        jdbc.batchUpdate("INSERT INTO payments (order_id, customer, cents) VALUES (?, ?, ?)", rows);
        return rows.size();
    }
}
