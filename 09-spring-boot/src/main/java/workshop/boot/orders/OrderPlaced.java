package workshop.boot.orders;

/** What other services read. A new field keeps the version; removing or changing a field needs a new one. */
record OrderPlaced(String type, int version, String orderId, String customer, long cents) {
    static OrderPlaced of(Order order) {
        return new OrderPlaced("order.placed", 1, order.id(), order.customer(), order.cents());
    }
}
