package workshop.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.GetResponse;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import workshop.cluster.exercise.BatchSender;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Network;
import workshop.lab.Sandbox;

@ExerciseCheck(nodes = 3)
class BatchSenderCheck {
    interface Answer {
        void send(ConnectionFactory factory, List<Address> nodes, List<String> orders) throws Exception;
    }

    Answer answer() {
        return BatchSender::send;
    }

    @Test
    @Order(1)
    void everyOrderArrivesThoughTwoNodesAreLostOnTheWay(Sandbox lab) throws Exception {
        Orders.declare(lab.channel());
        Network network = lab.network();
        ConnectionFactory factory = lab.factory();
        network.before(
                PUBLISH.of("order 15"), () -> network.leaveOnly(lab.nodes().get(1)));
        network.before(
                PUBLISH.of("order 25"), () -> network.leaveOnly(lab.nodes().get(2)));
        List<String> orders = Ledger.ids("order ", 25);

        Throwable thrown = catchThrowable(() -> answer().send(factory, network.addresses(), orders));

        assertThat(thrown)
                .withFailMessage("Its node was lost, another was up, and send gave up with: %s", thrown)
                .isNull();
        Ledger ledger = new Ledger("orders");
        ledger.confirmed(orders);
        List<GetResponse> arrived = lab.queues().drain(Orders.QUEUE);
        arrived.stream().map(BatchSenderCheck::text).distinct().forEach(ledger::applied);
        assertThat(ledger.lost())
                .withFailMessage(
                        "The connection broke at order 15 and at order 25. %s%n"
                                + "Those were in flight: published, never confirmed, and never sent again.",
                        ledger.report())
                .isEmpty();
        assertThat(arrived)
                .withFailMessage("Every order arrived, but not each with its own text as its id.%n"
                        + "A resend can be a duplicate, and only the same id lets a consumer see that.")
                .allMatch(message -> text(message).equals(message.getProps().getMessageId()));
    }

    @Test
    @Order(2)
    void stillThrowsWhenAnOrderCannotBeDelivered(Sandbox lab) {
        List<Address> nodes = lab.network().addresses();

        assertThat(catchThrowable(() -> answer().send(lab.factory(), nodes, List.of("order 1"))))
                .withFailMessage("The queue did not exist and order 1 came back, yet send returned as if all was well.")
                .isNotNull();
    }

    private static String text(GetResponse message) {
        return new String(message.getBody(), UTF_8);
    }
}
