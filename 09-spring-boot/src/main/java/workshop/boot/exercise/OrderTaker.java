package workshop.boot.exercise;

import org.springframework.amqp.rabbit.core.RabbitTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import workshop.boot.orders.Order;

/** Saves orders, and tells the other services. Spring gives the constructor whichever beans it asks for. */
@Service
public class OrderTaker {
    private final JdbcClient jdbc;
    private final RabbitTemplate rabbit;

    public OrderTaker(JdbcClient jdbc, RabbitTemplate rabbit) {
        this.jdbc = jdbc;
        this.rabbit = rabbit;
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
        // TODO: customers are charged for orders that do not exist.
        rabbit.convertAndSend("lesson09.orders", "order.placed", order);
    }
}
