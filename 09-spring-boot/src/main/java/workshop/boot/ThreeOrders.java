package workshop.boot;

import java.util.UUID;
import org.springframework.boot.builder.SpringApplicationBuilder;
import workshop.boot.orders.Order;
import workshop.boot.orders.OrderService;
import workshop.boot.orders.Orders;

/** Starts Orders, places three orders, and runs on. The audit needs a program that has work each time it starts. */
public final class ThreeOrders {
    private ThreeOrders() {}

    public static void main(String[] args) {
        OrderService orders = new SpringApplicationBuilder(Orders.class)
                .profiles("orders")
                .run(args)
                .getBean(OrderService.class);
        for (int i = 1; i <= 3; i++) {
            orders.place(new Order(UUID.randomUUID().toString(), "customer-" + i, 1250));
        }
    }
}
