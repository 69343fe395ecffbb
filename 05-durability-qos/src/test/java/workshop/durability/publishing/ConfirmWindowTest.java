package workshop.durability.publishing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import workshop.common.Outcome;
import workshop.common.Outcome.Status;
import workshop.durability.Fixtures;
import workshop.durability.RecoveringFactory;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Each way in which a message in the window can end. */
@LabTest
class ConfirmWindowTest {
    private static final String QUEUE = "lesson05.window";

    @Test
    void eachMessageGetsTheOutcomeThatTheBrokerGaveIt(Sandbox lab) throws Exception {
        Fixtures.declareClassic(lab, QUEUE, 200);
        ConfirmWindow window = new ConfirmWindow(lab.channel(), 50);
        List<CompletableFuture<Outcome>> routable = new ArrayList<>();
        List<CompletableFuture<Outcome>> unroutable = new ArrayList<>();

        for (String order : Ledger.ids("order ", 300)) {
            routable.add(publish(window, order));
            unroutable.add(window.publish("", "nowhere", "stray " + order, new byte[0]));
        }

        assertThat(statuses(routable.subList(0, 200))).containsOnly(Status.CONFIRMED);
        assertThat(statuses(routable.subList(200, 300))).containsOnly(Status.REFUSED);
        assertThat(statuses(unroutable)).containsOnly(Status.UNROUTABLE);
        assertThat(lab.queues().drain(QUEUE))
                .hasSize(200)
                .allMatch(message -> message.getProps().getDeliveryMode() == 2);
    }

    @Test
    void aFullWindowHoldsTheCallerAndALostConfirmEndsAsUnknown(Sandbox lab) throws Exception {
        Fixtures.declareClassic(lab, QUEUE, 0);
        Link link = lab.link();
        ConfirmWindow window =
                new ConfirmWindow(lab.factory(link.port()).newConnection().createChannel(), 2);
        link.swallowReplies();
        List<CompletableFuture<Outcome>> two = List.of(publish(window, "order 1"), publish(window, "order 2"));
        FutureTask<Outcome> third =
                new FutureTask<>(() -> publish(window, "order 3").join());
        Thread caller = new Thread(third);
        caller.start();
        Wait.until(
                "the third waits",
                () -> caller.getState() == Thread.State.TIMED_WAITING
                        && lab.queues().ready(QUEUE) == 2);

        link.cut();

        assertThat(two).allMatch(outcome -> outcome.join().reason().contains("connection error"));
        assertThat(statuses(two)).containsOnly(Status.UNKNOWN);
        assertThat(third.get().status()).isEqualTo(Status.UNKNOWN);
        assertThat(lab.queues().drainTexts(QUEUE)).containsExactly("order 1", "order 2");
    }

    @Test
    void aMessageThatCannotBeWrittenNeverTakesAnothersConfirm(Sandbox lab) throws Exception {
        Fixtures.declareClassic(lab, QUEUE, 0);
        ConfirmWindow window = new ConfirmWindow(lab.channel(), 10);

        Outcome tooLong = publish(window, "x".repeat(256)).join();
        Outcome next = publish(window, "order 1").join();

        assertThat(tooLong.reason()).contains("too long");
        assertThat(next.reason()).contains("already closed");
        assertThat(lab.queues().ready(QUEUE)).isZero();
    }

    @Test
    void aChannelThatRecoversByItselfIsRefused(Sandbox lab) throws Exception {
        Channel channel = new RecoveringFactory(lab, lab.link()).newConnection().createChannel();

        assertThatThrownBy(() -> new ConfirmWindow(channel, 10)).hasMessageContaining("Turn automatic recovery off");
    }

    private static CompletableFuture<Outcome> publish(ConfirmWindow window, String order) throws Exception {
        return window.publish("", QUEUE, order, order.getBytes(UTF_8));
    }

    private static List<Status> statuses(List<CompletableFuture<Outcome>> outcomes) {
        return outcomes.stream().map(outcome -> outcome.join().status()).toList();
    }
}
