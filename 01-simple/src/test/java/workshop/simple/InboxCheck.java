package workshop.simple;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.ConnectionFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.simple.exercise.Inbox;

@ExerciseCheck
class InboxCheck {
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    interface Answer {
        void run(ConnectionFactory factory, Consumer.Handler handler, CountDownLatch closingTime) throws Exception;
    }

    /** A closing time that is later than any timeout: an answer's first timed wait ends at once, unless it is for years. */
    private static final class LongDay extends CountDownLatch {
        private volatile boolean timedOut;

        LongDay() {
            super(1);
        }

        @Override
        public boolean await(long timeout, TimeUnit unit) throws InterruptedException {
            if (timedOut || unit.toDays(timeout) > 365) {
                return super.await(timeout, unit);
            }
            timedOut = true;
            return getCount() == 0;
        }
    }

    Answer answer() {
        return Inbox::run;
    }

    @Test
    void handlesOrdersUntilClosingTimeAndThenCloses(Sandbox lab) throws Exception {
        Hello.declare(lab.channel());
        Ledger ledger = new Ledger("orders");
        LongDay closingTime = new LongDay();
        FutureTask<Void> inbox = new FutureTask<>(() -> {
            answer().run(lab.factory(), ledger::applied, closingTime);
            return null;
        });
        new Thread(inbox).start();
        lab.closeLater(() -> inbox.cancel(true));

        Wait.upTo(PATIENCE, () -> inbox.isDone() || lab.queues().consumers(Hello.QUEUE) > 0);
        for (String order : Ledger.ids("order ", 5)) {
            ledger.confirmed(order);
            lab.queues().publish("", Hello.QUEUE, List.of(order));
            Wait.upTo(
                    PATIENCE,
                    () -> inbox.isDone() || ledger.isExact() || lab.queues().consumers(Hello.QUEUE) == 0);
        }
        Wait.upTo(PATIENCE.dividedBy(3), () -> inbox.isDone() || ledger.isExact());
        if (inbox.isDone()) {
            inbox.get(); // shows what it threw, if it did
        }
        assertThat(inbox.isDone())
                .withFailMessage(
                        "run returned before closing time, having handled %d of 5 orders.%n%s",
                        ledger.distinctCount(),
                        closingTime.timedOut
                                ? "The shop stayed open for longer than your timeout. Wait for closingTime without one."
                                : "consume only signs up for messages, and leaving the try block closes the connection.")
                .isFalse();
        assertThat(ledger.isExact())
                .withFailMessage("%s%nThe inbox is running, but it is not consuming.", ledger.report())
                .isTrue();

        closingTime.countDown();
        assertThat(Wait.upTo(PATIENCE, inbox::isDone))
                .withFailMessage("Closing time came and run did not return. Wait for closingTime, not for the clock.")
                .isTrue();
        inbox.get();
        assertThat(Wait.upTo(PATIENCE, () -> lab.queues().consumers(Hello.QUEUE) == 0))
                .withFailMessage("run returned, but its consumer is still there. Close the connection at closing time.")
                .isTrue();
    }
}
