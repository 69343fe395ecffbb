package workshop.deadletter.retry;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import workshop.common.ConfirmedPublisher;
import workshop.common.Program;
import workshop.common.Subscription;
import workshop.deadletter.Topology;
import workshop.deadletter.parcel.DemoCourier;
import workshop.deadletter.retry.Copier.Original;

/** Ships parcels until Ctrl-C. One that fails waits in a delay queue, so the others go on. */
public final class Shipper {
    private Shipper() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            Retry retry = new Retry(new DemoCourier(args), Topology.SHOP.retryDelays());
            try (Connection connection = broker.connectConsumer("lesson06 shipper");
                    PatientPublisher copies = new PatientPublisher(broker, "lesson06 retries")) {
                Channel channel = connection.createChannel();
                Topology.SHOP.declare(channel);
                System.out.println("Waiting for parcels. Ctrl-C stops.");
                BooleanSupplier ctrlC = () -> !Program.stillRunningAfter(Duration.ZERO);
                Program.awaitCtrlC(consume(channel, copies.publisher(), retry, ctrlC));
            }
        });
    }

    /** Waits for the confirm of a copy until the channel closes. */
    public static Subscription consume(Channel channel, ConfirmedPublisher publisher, Retry retry) throws IOException {
        return consume(channel, publisher, retry, () -> !channel.isOpen());
    }

    /** Waits for the confirm of a copy until {@code stopping} is true. Close the channel after that. */
    public static Subscription consume(
            Channel channel, ConfirmedPublisher publisher, Retry retry, BooleanSupplier stopping) throws IOException {
        channel.basicQos(1); // a crash counts toward the delivery limit of every message that is here
        int frameMax = channel.getConnection().getFrameMax();
        Subscription subscription = new Subscription(channel, Topology.SHIPMENTS, (consumerTag, delivery) -> {
            long tag = delivery.getEnvelope().getDeliveryTag();
            Optional<Retry.Next> next = retry.attempt(delivery.getProperties(), delivery.getBody());
            Original original = next.isEmpty()
                    ? Original.ACK
                    : new Copier(publisher, next.get(), delivery.getBody()).send(frameMax, stopping);
            switch (original) {
                case ACK -> channel.basicAck(tag, /* multiple= */ false);
                case PARK -> channel.basicReject(tag, /* requeue= */ false);
                case HAND_BACK -> {} // closing the channel does that
            }
        });
        channel.basicConsume(Topology.SHIPMENTS, /* autoAck= */ false, subscription);
        return subscription;
    }
}
