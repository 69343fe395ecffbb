package workshop.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import workshop.common.Broker;
import workshop.common.Subscription;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.pubsub.solution.SalesReport;

@LabTest
class StreamTest {
    private static final String OLD = "old " + "x".repeat(100);
    private static final String NEW = "new " + "x".repeat(100);

    @Test
    void lateReadersEachReplayTheHistoryFromTheOffsetTheyChoose(Sandbox lab) throws Exception {
        List<String> orders = Ledger.ids("order ", 250); // more than the prefetch
        History.declare(lab.channel());
        lab.queues().publish(Orders.EXCHANGE, "", orders);

        List<String> first = read(lab.channel(), 0);
        Wait.untilAsserted(() -> assertThat(first).isEqualTo(orders));
        List<String> second = read(lab.channel(), 0);
        Wait.untilAsserted(() -> assertThat(second).isEqualTo(orders));
        List<String> third = read(lab.channel(), 248);
        new Producer(lab.channel()).announce("order 251");

        Wait.untilAsserted(() -> assertThat(third).containsExactly("order 249", "order 250", "order 251"));
    }

    @Test
    void aReconnectRedeliversTheHistoryAndReplaySkipsWhatItHasSeen(Sandbox lab) throws Exception {
        Link link = lab.link();
        Connection connection = lab.closeLater(Broker.at(lab.url(link.port())).connectConsumer("replay"));
        List<String> events = read(connection.createChannel(), 0);
        Checkout checkout = new Checkout(lab);
        checkout.place(3);
        Wait.until("it has read three", () -> events.size() == 3);

        link.cut();
        checkout.place(1);

        Wait.until("it is back", () -> events.contains("order 4"));
        assertThat(events).isEqualTo(Ledger.ids("order ", 4));
    }

    @ParameterizedTest
    @ValueSource(strings = {"Replay", "SalesReport"})
    void aReconnectInTheMiddleOfTheWorkSkipsNothingAndRepeatsNothing(String reader, Sandbox lab) throws Exception {
        List<String> orders = Ledger.ids("order ", 20);
        History.declare(lab.channel());
        lab.queues().publish(Orders.EXCHANGE, "", orders);
        Link link = lab.link();
        Channel channel = lab.closeLater(Broker.at(lab.url(link.port())).connectConsumer(reader))
                .createChannel();
        CompletableFuture<Boolean> recovered = new CompletableFuture<>();
        lab.closeLater(() -> recovered.complete(true));
        List<String> events = new CopyOnWriteArrayList<>();
        Consumer<String> handler = event -> {
            events.add(event);
            if (event.equals("order 5")) {
                recovered.join(); // later deliveries of the old connection wait behind this one
            }
        };
        if (reader.equals("Replay")) {
            Replay.read(channel, 0, (event, offset) -> handler.accept(event));
        } else {
            SalesReport.read(channel, handler);
        }
        Wait.until("it works on order 5", () -> events.contains("order 5"));

        link.cut();
        Wait.until("it is back", () -> link.connections() == 2 && channel.isOpen());
        recovered.complete(true);
        lab.queues().publish(Orders.EXCHANGE, "", List.of("the end"));

        Wait.until("it is through", () -> events.contains("the end"));
        assertThat(events.subList(0, events.size() - 1)).isEqualTo(orders);
    }

    @Test
    void anOffsetHeaderThatAProducerSetDoesNotMoveTheBookmark(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        History.declare(channel);
        for (Object offset : List.of(999L, "junk", 0L)) {
            var properties = new AMQP.BasicProperties.Builder().headers(Map.of("x-stream-offset", offset));
            channel.basicPublish(
                    Orders.EXCHANGE, "", properties.build(), offset.toString().getBytes(UTF_8));
        }

        List<String> events = read(lab.channel(), 0);

        Wait.untilAsserted(() -> assertThat(events).containsExactly("999", "junk", "0"));
    }

    @Test
    void anAgeLimitDropsNothingFromTheNewestSegment(Sandbox lab) throws Exception {
        lab.queues().policy("brief", "history", Map.of("max-age", "1s"));
        History.declare(lab.channel());
        lab.queues().publish(Orders.EXCHANGE, "", List.of(OLD));
        Thread.sleep(1_200);

        lab.queues()
                .policy(
                        "brief",
                        "history",
                        Map.of("max-age", "1s", "max-length-bytes", 1)); // a change applies the limits
        lab.queues().publish(Orders.EXCHANGE, "", List.of(NEW));
        Thread.sleep(300);

        List<String> events = read(lab.channel(), 0);
        Wait.untilAsserted(() -> assertThat(events).containsExactly(OLD, NEW));
    }

    @Test
    void withSmallSegmentsOldEventsGoAndReplaySaysWhichAreMissing(Sandbox lab) throws Exception {
        lab.queues().policy("brief", "history", Map.of("max-age", "1s", "stream-max-segment-size-bytes", 100));
        History.declare(lab.channel());
        lab.queues().publish(Orders.EXCHANGE, "", List.of(OLD)); // fills a segment
        Thread.sleep(1_200);

        Wait.until("the old segment is dropped", () -> {
            lab.queues().publish(Orders.EXCHANGE, "", List.of(NEW)); // a new segment applies the limits
            List<String> events = new CopyOnWriteArrayList<>();
            try (Subscription reader = Replay.read(lab.channel(), 0, (event, offset) -> events.add(event))) {
                Wait.until("it reads", () -> !events.isEmpty());
                return events.get(0).startsWith("new");
            }
        });

        Child replay = lab.launch("replay", Replay.class).awaitLine("The stream has no events at offsets 0 to ");
        assertThat(replay.output()).contains(": new").doesNotContain(": old");
    }

    private static List<String> read(Channel channel, long from) throws IOException {
        List<String> events = new CopyOnWriteArrayList<>();
        Replay.read(channel, from, (event, offset) -> events.add(event));
        return events;
    }
}
