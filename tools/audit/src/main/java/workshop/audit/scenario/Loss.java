package workshop.audit.scenario;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CLOSE;
import static workshop.lab.journal.Kind.CONNECT;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.REJECT;
import static workshop.lab.journal.Kind.REQUEUE;
import static workshop.lab.journal.Kind.RETURN;

import java.util.Optional;
import java.util.function.Predicate;
import workshop.audit.learn.Profile;
import workshop.audit.report.Outcome;
import workshop.audit.report.Rule;
import workshop.audit.stage.Log;
import workshop.audit.stage.Messages;
import workshop.audit.stage.Run;
import workshop.lab.journal.Event;

/** Judges a program after a fault has kept one of its messages out of the queue. */
final class Loss {
    private static final Outcome SENT_AGAIN = Outcome.passed("it sent the message again");

    private final Publication lost;
    private final Rule rule;
    private final boolean silent;
    private final Profile profile;
    private final Run run;

    private Loss(Publication lost, Rule rule, boolean silent) {
        this.lost = lost;
        this.rule = rule;
        this.silent = silent;
        profile = lost.profile();
        run = lost.run();
    }

    /** The program got a nack, a return or a broken connection, and the fault is over. */
    static Outcome withASign(Publication lost, Rule rule) {
        return new Loss(lost, rule, /* silent= */ false).judge();
    }

    /** Nothing told the program, and the fault lasts. */
    static Outcome inSilence(Publication lost, Rule rule) {
        return new Loss(lost, rule, /* silent= */ true).judge();
    }

    private Outcome judge() {
        return profile.isRelay() ? judgeRelay() : judgeSender();
    }

    private Outcome judgeSender() {
        if (silent && !profile.ends()) {
            run.await(() -> false, Scenario.PAUSE);
        } else {
            run.awaitRecovery(
                    profile.ends() ? CONNECT.or(PUBLISH) : event -> false, () -> wasSentAgain() || mainHasThrown());
        }
        if (wasSentAgain()) {
            return lost.hasEndlessTwins()
                    ? Outcome.unknown("its messages look alike, so one that is sent again cannot be recognised")
                    : SENT_AGAIN;
        } else if (run.program().hasFailed()) {
            return Outcome.passed("it failed, with status " + run.program().exitStatus());
        } else if (mainHasThrown()) {
            return Outcome.passed("it failed, with an uncaught exception");
        } else if (isFound()) {
            return Outcome.passed("the message reached a queue all the same");
        } else if (!run.program().isAlive()) {
            run.journal().note("", "the program exits with 0");
            return Scenario.finding(run, rule, lost.publish(), "is in no queue, and the program exited with 0.");
        } else if (lost.isRequest()) {
            return Outcome.unknown("it still waits for the answer to that request");
        } else if (run.log().isFull() && !silent) {
            return Outcome.unknown("it publishes too much for the audit to follow");
        } else if (silent || !lost.asksForAnswer()) {
            return rule == Rule.IGNORED_RETURN
                    ? toldAndRunsOn()
                    : Scenario.finding(
                            run, rule, lost.publish(), "is in no queue, and the program could not have known.");
        }
        return toldAndRunsOn();
    }

    /** Such a JVM exits with 1, but only when the client's recovery thread has slept for 5 seconds. */
    private boolean mainHasThrown() {
        return profile.ends() && run.program().isAlive() && run.program().hasPrinted("Exception in thread \"main\"");
    }

    private static Outcome toldAndRunsOn() {
        return Outcome.unknown(
                "it was told, did not send the message again, and runs on: see whether it reported that");
    }

    /** A relay has lost nothing as long as RabbitMQ keeps the message that it was relaying. */
    private Outcome judgeRelay() {
        Log log = run.log();
        Predicate<Event> handedBack =
                REJECT.or(REQUEUE).or(CLOSE.and(close -> !close.isFromClient())).and(Log.after(lost.publish()));
        run.awaitWhile(
                DELIVER.or(ACK).or(PUBLISH),
                () -> wasSentAgain() || log.has(handedBack) || log.count(ACK) >= profile.inputs(),
                run.patience());
        boolean failed = false;
        if (proofOfAck().isPresent() && !silent) { // it may have saved the message, as in an outbox
            if (!run.awaitRecovery(PUBLISH, this::wasSentAgain)
                    && !run.program().isAlive()) {
                failed = run.program().hasFailed();
                run.start();
                run.await(() -> log.has(Messages.ASKS.and(Log.after(lost.publish()))), profile.startLimit());
                run.awaitRecovery(PUBLISH, this::wasSentAgain);
            }
        }
        Optional<String> proof = proofOfAck();
        if (wasSentAgain()) {
            return SENT_AGAIN;
        } else if (proof.isEmpty()) {
            return Outcome.passed("it did not ack the message that it was working on");
        } else if (isFound()) {
            return Outcome.passed("the message reached a queue all the same");
        }
        run.journal().note("", proof.get());
        return Scenario.finding(
                run,
                failed || ackedBeforeItWasRefused() ? Rule.ACK_BEFORE_PUBLISH : rule,
                lost.publish(),
                "is in no queue, and the message that it was published for is acked.");
    }

    /** Then it did not ignore the refusal, which came too late to help. */
    private boolean ackedBeforeItWasRefused() {
        return run.log()
                .first(NACK.or(RETURN))
                .filter(refusal -> !run.log().has(ACK.and(Log.after(refusal))))
                .isPresent();
    }

    private Optional<String> proofOfAck() {
        long outputs = silent ? run.log().count(PUBLISH.and(lost::isEarlier)) : outputsThatArrived();
        return Input.proofOfItsAck(lost, outputs);
    }

    /** A cut may swallow the confirm of a message that has arrived, so this counts what was not refused. */
    private int outputsThatArrived() {
        Log log = run.log();
        return log.count(PUBLISH) - log.all(NACK.or(RETURN)).size();
    }

    private boolean wasSentAgain() {
        return !silent && lost.wasSentAgain();
    }

    private boolean isFound() {
        return silent ? lost.copiesFound() > lost.earlier() : lost.isInAQueue();
    }
}
