package workshop.idempotency;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.testcontainers.junit.jupiter.Container;
import org.testcontainers.junit.jupiter.Testcontainers;
import org.testcontainers.rabbitmq.RabbitMQContainer;
import workshop.idempotency.payments.BatchConsumer;
import workshop.idempotency.payments.SqlConsumer;

/** Both ways in which a payment comes twice, against a real RabbitMQ and a real SQLite file. */
@Testcontainers(disabledWithoutDocker = true)
class PaymentsContainerTest {
    private static final String QUEUE = "payments";

    @Container
    private static final RabbitMQContainer RABBIT = new RabbitMQContainer("rabbitmq:4.2.5-management");

    @Test
    void aResendAndACrashBeforeTheAckGiveOneEffect(@TempDir Path folder) throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(RABBIT.getAmqpUrl());

        try (Connection connection = factory.newConnection();
                Database database = Database.at(folder.resolve("bank.db"))) {
            Store store = new SqlConsumer(database, Store.WINDOW);
            Channel channel = connection.createChannel();
            Topology.declareQueue(channel, QUEUE);

            // Two payments. The producer sends the second one twice, as it would after a lost confirm.
            channel.confirmSelect();
            for (String id : List.of("payment-1", "payment-2", "payment-2")) {
                var properties =
                        new AMQP.BasicProperties.Builder().messageId(id).deliveryMode(2);
                channel.basicPublish("", QUEUE, properties.build(), new Payment(id, "account-1", 100).body(""));
            }
            channel.waitForConfirmsOrDie(30_000);

            // A consumer applies the first payment, and its channel closes before the ack.
            GetResponse first = channel.basicGet(QUEUE, /* autoAck= */ false);
            store.apply(List.of(Payment.from(first.getProps().getMessageId(), first.getBody())));
            channel.close();

            // So the next consumer gets all three messages.
            CountDownLatch handled = new CountDownLatch(3);
            Store counting = batch -> {
                List<Store.Result> results = store.apply(batch);
                batch.forEach(payment -> handled.countDown());
                return results;
            };
            try (BatchConsumer consumer = new BatchConsumer(connection, QUEUE, counting)) {
                assertTrue(handled.await(30, SECONDS));
            }
            assertEquals(Map.of("account-1", 200L), SqlConsumer.balances(database));
        }
    }
}
