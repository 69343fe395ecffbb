package workshop.simple;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.simple.solution.Inbox;

class InboxSolutionTest extends InboxCheck {
    @Override
    Class<?> answer() {
        return Inbox.class;
    }

    @Test
    void throwsIfTheDeliveriesStopBeforeClosingTime(Sandbox lab) throws Exception {
        Hello.declare(lab.channel());
        FutureTask<Void> inbox = new FutureTask<>(() -> {
            Inbox.run(lab.factory(), text -> {}, new CountDownLatch(1));
            return null;
        });
        new Thread(inbox).start();
        lab.closeLater(() -> inbox.cancel(true));
        Wait.until("the inbox is open", () -> lab.queues().consumers(Hello.QUEUE) == 1);

        lab.channel().queueDelete(Hello.QUEUE);

        assertThatThrownBy(() -> inbox.get(20, SECONDS)).hasMessageContaining("deleted");
    }
}
