package workshop.deadletter;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.rabbitmq.RabbitMQContainer;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Subscription;
import workshop.deadletter.parcel.Courier;
import workshop.deadletter.retry.Retry;
import workshop.deadletter.retry.Shipper;

/** Retries against a real RabbitMQ, which Testcontainers starts in Docker and removes afterwards. */
@Testcontainers(disabledWithoutDocker = true)
class RetryContainerTest {
    @Container
    private static final RabbitMQContainer RABBIT = new RabbitMQContainer("rabbitmq:4.2.5-management");

    @Test
    void aFailingParcelIsRetriedThenParkedAndHoldsUpNoOther() throws Exception {
        List<Duration> delays = List.of(Duration.ofMillis(50), Duration.ofMillis(100));
        List<String> tries = new CopyOnWriteArrayList<>();
        Courier courier = parcel -> {
            tries.add(parcel.city());
            if (parcel.city().equals("Lima")) {
                throw new IOException("the depot is down");
            }
        };

        Broker broker = Broker.at(RABBIT.getAmqpUrl());
        try (Connection connection = broker.connectConsumer("test");
                ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "test")) {
            Channel channel = connection.createChannel();
            new Topology(Duration.ofMinutes(1), delays).declare(channel);
            for (String parcel : List.of("parcel 1 to Lima", "parcel 2 to Paris")) {
                publisher
                        .publish("", Topology.SHIPMENTS, parcel, parcel.getBytes(UTF_8))
                        .join()
                        .orThrow();
            }

            BlockingQueue<Delivery> parked = new LinkedBlockingQueue<>();
            channel.basicConsume(Topology.PARKED, /* autoAck= */ true, (tag, each) -> parked.add(each), tag -> {});
            try (Subscription shipper =
                    Shipper.consume(connection.createChannel(), publisher, new Retry(courier, delays))) {
                Delivery gaveUp = parked.poll(30, SECONDS);

                assertNotNull(gaveUp, "nothing was parked");
                assertEquals("parcel 1 to Lima", gaveUp.getProperties().getMessageId());
                assertEquals(List.of("Lima", "Paris", "Lima", "Lima"), tries);
            }
        }
    }
}
