package workshop.payments.shop;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Subscription;

/** The shop's side of RabbitMQ: it places orders, and reads receipts and parked orders. The service's topology must exist. */
public final class Desk implements AutoCloseable {
    public static final String ORDERS = "lesson10.orders";
    public static final String PARKED = "lesson10.parked";
    public static final String RECEIPTS = "lesson10.receipts";
    public static final String REASON = "parked-reason";

    /** The shop's own queue for receipts. */
    public static final String INBOX = "lesson10.shop";

    private final Connection connection;
    private final Channel channel;
    private final ConfirmedPublisher publisher;
    private final Consumer<Delivery> onParked;
    private volatile Subscription parked;

    public Desk(Broker broker, Consumer<Delivery> onReceipt, Consumer<Delivery> onParked) throws IOException {
        this.onParked = onParked;
        connection = broker.connectConsumer("shop");
        try {
            channel = connection.createChannel();
            Map<String, Object> quorum = Map.of("x-queue-type", "quorum");
            channel.queueDeclare(INBOX, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, quorum);
            channel.queueBind(INBOX, RECEIPTS, "");
            channel.basicQos(100);
            read(INBOX, onReceipt);
            parked = read(PARKED, onParked);
            publisher = new ConfirmedPublisher(broker, "shop");
        } catch (IOException | RuntimeException e) {
            connection.abort();
            throw e;
        }
    }

    public CompletableFuture<Outcome> place(Purchase order, String messageId) {
        var properties = new AMQP.BasicProperties.Builder().messageId(messageId).contentType("application/json");
        return publisher.publish("", ORDERS, properties.build(), order.body());
    }

    public void stopReadingParked() throws IOException {
        parked.close();
    }

    public void readParked() throws IOException {
        parked = read(PARKED, onParked);
    }

    /** The reason that a parked order carries, or the empty text. */
    public static String reasonOf(Delivery parked) {
        Map<String, Object> headers = parked.getProperties().getHeaders();
        Object reason = headers == null ? null : headers.get(REASON);
        return reason == null ? "" : reason.toString().strip();
    }

    private Subscription read(String queue, Consumer<Delivery> reader) throws IOException {
        Subscription subscription = new Subscription(channel, queue, (tag, delivery) -> {
            reader.accept(delivery);
            channel.basicAck(delivery.getEnvelope().getDeliveryTag(), /* multiple= */ false);
        });
        channel.basicConsume(queue, /* autoAck= */ false, subscription);
        return subscription;
    }

    @Override
    public void close() {
        publisher.close();
        connection.abort(5_000);
    }
}
