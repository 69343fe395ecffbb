package workshop.boot.orders;

import java.util.Optional;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
public class OrderService {
    private final JdbcClient jdbc;
    private final Outbox outbox;

    OrderService(JdbcClient jdbc, Outbox outbox) {
        this.jdbc = jdbc;
        this.outbox = outbox;
    }

    /** Writes the order and its event, or neither. Returns false if an order with this id exists already. */
    @Transactional
    public boolean place(Order order) {
        int inserted = jdbc.sql("INSERT INTO orders (id, customer, cents) VALUES (?, ?, ?) ON CONFLICT (id) DO NOTHING")
                .params(order.id(), order.customer(), order.cents())
                .update();
        if (inserted == 1) {
            OrderPlaced event = OrderPlaced.of(order);
            outbox.add(event.type(), event);
        }
        return inserted == 1;
    }

    public Optional<Order> find(String id) {
        return jdbc.sql("SELECT id, customer, cents FROM orders WHERE id = ?")
                .param(id)
                .query(Order.class)
                .optional();
    }
}
