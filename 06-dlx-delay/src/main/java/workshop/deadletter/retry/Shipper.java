package workshop.deadletter.retry;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.deadletter.Copies;
import workshop.deadletter.Topology;
import workshop.deadletter.parcel.DemoCourier;

/** Ships parcels until Ctrl-C. One that fails waits in a delay queue, so the others go on. */
public final class Shipper {
    private static final Logger log = LoggerFactory.getLogger(Shipper.class);

    private Shipper() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            Retry retry = new Retry(new DemoCourier(args), Topology.SHOP.retryDelays());
            try (Connection connection = broker.connectConsumer("lesson06 shipper");
                    ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "lesson06 retries")) {
                Channel channel = connection.createChannel();
                Topology.SHOP.declare(channel);
                System.out.println("Waiting for parcels. Ctrl-C stops.");
                Program.awaitCtrlC(consume(channel, publisher, retry));
            }
        });
    }

    public static Subscription consume(Channel channel, ConfirmedPublisher publisher, Retry retry) throws IOException {
        channel.basicQos(1); // a crash counts toward the delivery limit of every message that is here
        Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            Optional<Retry.Next> next = retry.attempt(Copies.headersOf(delivery.getProperties()), delivery.getBody());
            if (next.isEmpty() || copyIsConfirmed(publisher, delivery, next.get())) {
                channel.basicAck(tag, /* multiple= */ false);
            } else {
                channel.basicReject(tag, /* requeue= */ false); // the broker parks the original
            }
        });
        channel.basicConsume(Topology.SHIPMENTS, /* autoAck= */ false, subscription);
        return subscription;
    }

    private static boolean copyIsConfirmed(ConfirmedPublisher publisher, Delivery delivery, Retry.Next next) {
        AMQP.BasicProperties properties = Copies.properties(delivery.getProperties(), next.headers());
        Outcome outcome = publisher
                .publish("", next.queue(), properties, delivery.getBody())
                .join();
        if (!outcome.isConfirmed()) {
            log.error("Parking the original, because its copy was not confirmed: {}", outcome.reason());
        }
        return outcome.isConfirmed();
    }
}
