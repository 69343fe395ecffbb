package workshop.simple;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.CONNECT;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class HelloTest {
    @Test
    void theConsumerMayStartFirstAndTheProducerMayRunAgain(Sandbox lab) {
        Child consumer = lab.launch("consumer", Consumer.class).awaitLine("Waiting");

        lab.launch("producer", Producer.class, "hi", "there").awaitSuccess();
        lab.launch("producer", Producer.class, "again").awaitSuccess();

        assertThat(consumer.awaitLines("Received", 3).lines())
                .endsWith("Received: hi", "Received: there", "Received: again");
    }

    @Test
    void textInAnyScriptArrivesIntactAndInOrder(Sandbox lab) throws Exception {
        List<String> texts = List.of("tea", "crème", "绿茶", "чай", "شاي", "🍵", "", "two\r\nlines");
        List<String> received = new CopyOnWriteArrayList<>();
        Consumer.consume(lab.channel(), received::add);

        Producer producer = new Producer(lab.channel());
        for (String text : texts) {
            producer.send(text);
        }

        Wait.untilAsserted(() -> assertThat(received).isEqualTo(texts));
    }

    @Test
    void theDefaultExchangeRoutesByQueueName(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        String other = channel.queueDeclare().getQueue();

        new Producer(channel).send("tea");

        assertThat(lab.queues().ready(Hello.QUEUE)).isEqualTo(1);
        assertThat(channel.messageCount(other)).isZero();
    }

    @Test
    void aMessageForADeletedQueueIsNotCalledSent(Sandbox lab) throws Exception {
        Producer producer = new Producer(lab.channel());
        lab.channel().queueDelete(Hello.QUEUE);

        assertThatThrownBy(() -> producer.send("tea")).hasMessageContaining("came back");
    }

    @Test
    void threadsShareOneConnectionWithAChannelEach(Sandbox lab) throws Exception {
        Connection connection = lab.factory().newConnection();
        Ledger ledger = new Ledger("orders");
        List<Callable<Void>> tills = Ledger.ids("till ", 4).stream()
                .<Callable<Void>>map(till -> () -> {
                    Producer producer = new Producer(connection.createChannel());
                    for (String order : Ledger.ids(till + " order ", 25)) {
                        producer.send(order);
                        ledger.confirmed(order);
                    }
                    return null;
                })
                .toList();
        ExecutorService threads = Executors.newFixedThreadPool(4);
        lab.closeLater(threads::shutdown);

        for (Future<Void> till : threads.invokeAll(tills)) {
            till.get();
        }

        ledger.applied(lab.queues().drainTexts(Hello.QUEUE));
        assertThat(ledger.report()).isEqualTo("Sent 100 orders. Done: 100. None lost, none done twice.");
        assertThat(lab.journal().count(CONNECT)).isEqualTo(1);
    }

    @Test
    void theManagementApiShowsWhatTheTourDescribes(Sandbox lab) throws Exception {
        new Producer(lab.channel()).send("tea");

        Wait.untilAsserted(() -> assertThat(
                        lab.management().getQueue(lab.vhost(), Hello.QUEUE).getMessagesReady())
                .isEqualTo(1));

        lab.launch("consumer", Consumer.class).awaitLine("Received");
        Wait.untilAsserted(() -> assertThat(lab.management().getConnections())
                .anyMatch(connection -> connection.getClientProperties() != null
                        && "lesson01 consumer"
                                .equals(connection.getClientProperties().getConnectionName())));
    }
}
