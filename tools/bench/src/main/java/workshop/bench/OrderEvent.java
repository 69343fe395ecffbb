package workshop.bench;

import tools.jackson.databind.json.JsonMapper;
import workshop.boot.orders.Order;

/** The JSON that lesson 09's Orders sends to Payments. */
record OrderEvent(String type, int version, String orderId, String customer, long cents) {
    static final String EXCHANGE = "lesson09.orders";
    static final String TYPE = "order.placed";

    static OrderEvent of(Order order) {
        return new OrderEvent(TYPE, 1, order.id(), order.customer(), order.cents());
    }

    static OrderEvent read(byte[] body) {
        return JsonMapper.shared().readValue(body, OrderEvent.class);
    }

    static Order order(int number) {
        return new Order(Integer.toString(number), "customer-" + number % 1_000, 1 + number);
    }
}
