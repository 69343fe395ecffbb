package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class StreamTest {
    @Test
    void lateReadersEachReplayTheHistoryFromTheOffsetTheyChoose(Sandbox lab) throws Exception {
        List<String> orders = Ledger.ids("order ", 250); // more than the prefetch
        History.declare(lab.channel());
        lab.publish(Orders.EXCHANGE, "", orders);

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
        Shop shop = new Shop(lab);
        shop.place(3);
        Wait.until("it has read three", () -> events.size() == 3);

        link.cut();
        shop.place(1);

        Wait.until("it is back", () -> events.contains("order 4"));
        assertThat(events).isEqualTo(Ledger.ids("order ", 4));
    }

    private static List<String> read(Channel channel, long from) throws IOException {
        List<String> events = new CopyOnWriteArrayList<>();
        Replay.read(channel, from, (event, offset) -> events.add(event));
        return events;
    }
}
