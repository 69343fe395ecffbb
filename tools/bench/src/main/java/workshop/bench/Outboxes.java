package workshop.bench;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import workshop.boot.orders.Order;
import workshop.boot.orders.OrderService;
import workshop.boot.orders.Orders;
import workshop.lab.Sandbox;

/** Rounds of placing orders, timed from the first order until the last event is confirmed and its row is gone. */
final class Outboxes {
    private static final int CUSTOMERS = 8;

    private Outboxes() {}

    static Map<String, Race.Contender> contenders(Shape shape) {
        return Map.of(
                Comparison.OURS,
                () -> {
                    try (Sandbox lab = open(shape)) {
                        BootService orders = BootService.start(lab, "orders", Orders.class);
                        return place(lab, shape, orders, orders.spring().getBean(OrderService.class)::place, "outbox");
                    }
                },
                "Spring Modulith",
                () -> {
                    try (Sandbox lab = open(shape)) {
                        BootService orders = BootService.start(lab, "orders", ModulithOrders.class);
                        return place(
                                lab,
                                shape,
                                orders,
                                orders.spring().getBean(ModulithOrders.class)::place,
                                "event_publication");
                    }
                });
    }

    /** Milliseconds until an order's event is delivered, at 100 orders a second. The order's own transaction counts too. */
    static List<Double> waitsForDelivery(Shape shape) throws Exception {
        try (Sandbox lab = open(shape)) {
            OrderService orders =
                    BootService.start(lab, "orders", Orders.class).spring().getBean(OrderService.class);
            long[] placedAt = new long[shape.messages(300)];
            BlockingQueue<Map.Entry<Long, byte[]>> deliveries = new LinkedBlockingQueue<>();
            lab.queues()
                    .channel()
                    .basicConsume(
                            Shape.QUEUE,
                            /* autoAck= */ true,
                            (tag, delivery) -> deliveries.add(Map.entry(System.nanoTime(), delivery.getBody())),
                            tag -> {});
            long start = System.nanoTime();
            for (int number = 0; number < placedAt.length; number++) {
                MILLISECONDS.sleep(10L * number - (System.nanoTime() - start) / 1_000_000);
                placedAt[number] = System.nanoTime();
                orders.place(OrderEvent.order(number));
            }
            List<Double> waits = new ArrayList<>();
            while (waits.size() < placedAt.length) {
                var delivery = Objects.requireNonNull(deliveries.poll(30, SECONDS), "an event never came");
                int number =
                        Integer.parseInt(OrderEvent.read(delivery.getValue()).orderId());
                waits.add((delivery.getKey() - placedAt[number]) / 1e6);
            }
            return waits;
        }
    }

    private static Sandbox open(Shape shape) throws Exception {
        Sandbox lab = Sandbox.open(1);
        Channel channel = lab.queues().channel();
        shape.declare(channel);
        channel.exchangeDeclare(OrderEvent.EXCHANGE, BuiltinExchangeType.TOPIC, /* durable= */ true);
        channel.queueBind(Shape.QUEUE, OrderEvent.EXCHANGE, OrderEvent.TYPE);
        return lab;
    }

    private static double place(Sandbox lab, Shape shape, BootService service, Consumer<Order> place, String unsent)
            throws Exception {
        int count = shape.messages(6_000);
        List<Callable<Object>> orders = IntStream.range(0, count)
                .mapToObj(number -> Executors.callable(() -> place.accept(OrderEvent.order(number))))
                .toList();
        ExecutorService customers = Executors.newFixedThreadPool(CUSTOMERS);
        lab.closeLater(customers::shutdownNow);

        long start = System.nanoTime();
        for (Future<?> placed : customers.invokeAll(orders)) {
            placed.get();
        }
        BootService.await(
                "every event is confirmed", () -> service.rows("(SELECT FROM " + unsent + " LIMIT 1) one") == 0);
        long nanos = System.nanoTime() - start;

        service.requireEachOrderOnce("SELECT id, customer, cents FROM orders", count);
        Race.requireExact(
                Publishing.readBack(lab, count, number -> OrderEvent.of(OrderEvent.order(number)), OrderEvent::read));
        return Race.perSecond(count, nanos);
    }
}
