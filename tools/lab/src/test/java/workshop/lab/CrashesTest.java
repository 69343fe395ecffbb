package workshop.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.JournalTest.QUEUE;
import static workshop.lab.JournalTest.declared;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import workshop.lab.answers.Worker;

@LabTest
class CrashesTest {
    interface Answer {
        int starts();

        void workThenAck(Runnable work) throws IOException;

        void ackThenWork(Runnable work) throws IOException;
    }

    interface Way {
        void take(Answer answer, Runnable work) throws IOException;
    }

    @Test
    void anAckAfterTheWorkRepeatsItOnceForEachCrashAtMost(Sandbox lab) throws Exception {
        // No crash; one before the work, after it, or at the ack; and each of those followed by each again.
        assertThat(effectsInEachRound(lab, Answer::workThenAck)).containsExactly(1, 1, 2, 2, 1, 2, 2, 2, 3, 3, 2, 3, 3);
    }

    @Test
    void anAckBeforeTheWorkLosesItWhateverTheAnswerCatches(Sandbox lab) throws Exception {
        assertThat(effectsInEachRound(lab, Answer::ackThenWork)).startsWith(1).contains(0);
    }

    @Test
    void noFinallyRunsAndWhatTheSystemWouldCloseIsClosed(Sandbox lab) throws Exception {
        AtomicBoolean ranFinally = new AtomicBoolean();
        AtomicBoolean closed = new AtomicBoolean();

        boolean returned = new Life(lab).run(life -> {
            life.closeAtCrash(() -> closed.set(true));
            life.channel();
            try {
                life.crashHere("at once");
            } finally {
                ranFinally.set(true);
            }
        });

        assertThat(List.of(returned, ranFinally.get(), closed.get())).containsExactly(false, false, true);
        assertThat(lab.journal().openConnections()).isZero();
    }

    private static List<Integer> effectsInEachRound(Sandbox lab, Way way) throws Exception {
        declared(lab.queues().channel());
        List<Integer> rounds = new ArrayList<>();
        Crashes.atEveryMomentAndInTheRecovery(lab, crashes -> {
            lab.queues().publish("", QUEUE, List.of("order 1"));
            AtomicInteger effects = new AtomicInteger();
            crashes.run(life -> {
                Answer answer = life.load(Answer.class, Worker.class, life.channel());
                way.take(answer, () -> {
                    life.step("before the work");
                    effects.incrementAndGet();
                    life.step("after the work");
                });
                assertThat(answer.starts()).as("a static field").isEqualTo(1);
            });
            rounds.add(effects.get());
        });
        return rounds;
    }
}
