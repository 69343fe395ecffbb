package com.example;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Subscription;
import workshop.common.Text;
import workshop.deadletter.Topology;
import workshop.deadletter.parcel.Courier;
import workshop.deadletter.parking.DeliveryLimit;
import workshop.deadletter.parking.Parked;
import workshop.deadletter.parking.ParkingQueue;
import workshop.deadletter.retry.Retry;
import workshop.deadletter.retry.Shipper;
import workshop.idempotency.Database;
import workshop.idempotency.Shop;
import workshop.idempotency.outbox.Outbox;
import workshop.idempotency.outbox.Relay;

/** Someone else's program, on copies of common and lessons 06 and 07. It makes the calls of docs/production.md. */
public final class Service {
    private static final String ORDERS = workshop.idempotency.Topology.ORDERS;

    public static void main(String[] args) throws Exception {
        Broker broker = Broker.at(System.getenv("RABBITMQ_URL"));
        try (Connection connection = broker.connectConsumer("service");
                ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "service publisher")) {
            placeAndReceiveAnOrder(connection, publisher);
            parkAndReplayAParcel(broker, connection, publisher);
        }
    }

    private static void placeAndReceiveAnOrder(Connection connection, ConfirmedPublisher publisher) throws Exception {
        Channel channel = connection.createChannel();
        workshop.idempotency.Topology.declareQueue(channel, ORDERS);
        channel.basicQos(10);
        CompletableFuture<String> received = new CompletableFuture<>();
        try (Database database = Database.at(Path.of("service.db"));
                Subscription subscription = new Subscription(channel, ORDERS, (consumerTag, delivery) -> {
                    received.complete(Text.of(delivery.getBody()));
                    channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
                })) {
            database.withTables(Shop.TABLES).withTables(Outbox.TABLES);
            channel.basicConsume(ORDERS, /* autoAck= */ false, subscription);

            Shop.place(database, "order-1");
            repeatUntil(() -> Relay.relay(database, publisher, System.out::println) > 0);

            System.out.println("Received: " + await(received, subscription));
        }
    }

    private static void parkAndReplayAParcel(Broker broker, Connection connection, ConfirmedPublisher publisher)
            throws Exception {
        AtomicBoolean courierIsDown = new AtomicBoolean(true);
        CompletableFuture<String> shipped = new CompletableFuture<>();
        Courier courier = parcel -> {
            if (courierIsDown.get()) {
                throw new IOException("the courier is down");
            }
            shipped.complete(parcel.toString());
        };
        Topology topology = new Topology(Duration.ofMinutes(15), List.of(Duration.ofMillis(100)));
        Channel channel = connection.createChannel();
        topology.declare(channel);
        try (Subscription shipper = Shipper.consume(channel, publisher, new Retry(courier, topology.retryDelays()))) {
            byte[] body = "parcel 1 to Paris".getBytes(UTF_8);
            publisher.publish("", Topology.SHIPMENTS, "parcel-1", body).join().orThrow();
            repeatUntil(() -> channel.messageCount(Topology.PARKED) == 1);

            courierIsDown.set(false);
            int limit = DeliveryLimit.of(broker, Topology.PARKED);
            try (ParkingQueue parked = new ParkingQueue(broker, Topology.PARKED, limit)) {
                Parked.replay(parked, /* id= */ null, System.out::println);
            }

            System.out.println("Shipped: " + await(shipped, shipper));
        }
    }

    /** If the subscription fails first, this throws with the cause. */
    private static Object await(CompletableFuture<String> result, Subscription subscription) throws Exception {
        return CompletableFuture.anyOf(result, subscription.ended()).get(30, SECONDS);
    }

    private static void repeatUntil(Callable<Boolean> done) throws Exception {
        while (!done.call()) {
            Thread.sleep(100);
        }
    }
}
