package workshop.workqueues;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Connection;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.workqueues.solution.StockDesk;

class StockDeskSolutionTest extends StockDeskCheck {
    @Override
    Class<?> answer() {
        return StockDesk.class;
    }

    @Test
    void answersAgainAfterALossThatOnlyItNoticed(Sandbox lab) throws Exception {
        var replies = lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url()), "server"));
        StockServer.serve(lab.channel(), replies, item -> "about " + item);
        Link link = lab.link();
        Broker broker = Broker.at(lab.url(link.port()) + "?heartbeat=600"); // the broker must not notice the loss
        Connection out = lab.closeLater(broker.connectPublisher("requests"));
        Connection in = lab.closeLater(broker.connectConsumer("replies"));
        StockDesk desk = new StockDesk(out.createChannel(), in.createChannel());

        link.cutClientSide();

        Wait.until("the desk has reconnected", () -> !out.isOpen() && link.connections() > 2 && in.isOpen());
        assertThat(desk.ask("coffee", Duration.ofSeconds(20))).contains("about coffee");
    }
}
