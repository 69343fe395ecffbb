package workshop.boot.solution;

import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import workshop.boot.orders.Order;
import workshop.boot.orders.Outbox;

/** Saves orders, and tells the other services. Spring gives the constructor whichever beans it asks for. */
@Service
public class OrderTaker {
    private final JdbcClient jdbc;
    private final Outbox outbox;

    public OrderTaker(JdbcClient jdbc, Outbox outbox) {
        this.jdbc = jdbc;
        this.outbox = outbox;
    }

    /**
     * Saves the order, with one event of the type "order.placed" that holds the order as JSON. Both come to exist or
     * neither does, whatever fails or crashes. It throws if the order is not saved, and it works while the broker is away.
     */
    @Transactional
    public void place(Order order) {
        jdbc.sql("INSERT INTO orders (id, customer, cents) VALUES (?, ?, ?)")
                .params(order.id(), order.customer(), order.cents())
                .update();
        outbox.add("order.placed", order);
    }
}
