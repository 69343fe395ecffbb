package workshop.deadletter;

import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.CONFIRM_MODE;
import static workshop.lab.journal.Kind.PUBLISH;

import java.time.Duration;
import java.util.stream.Stream;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.lab.Call;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.answer.Clock;
import workshop.lab.answer.LateConfirm;
import workshop.lab.answer.LateConfirm.End;

/** The publishers that checks hand to an answer. The journal sees what they send. */
final class Publishers {
    private static final String NAME = "the publisher";

    interface Use {
        void with(ConfirmedPublisher publisher) throws Exception;
    }

    private Publishers() {}

    static ConfirmedPublisher working(Sandbox lab) {
        return lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url(lab.network())), NAME));
    }

    /** Whether the call returns with no confirm while confirms are lost and publishes time out. To throw is right, and so is to wait. */
    static boolean overlooksATimeout(Sandbox lab, Use call) throws Exception {
        Link link = lab.link();
        Trap ready = link.after(CONFIRM_MODE, () -> {});
        ConfirmedPublisher impatient = lab.closeLater(
                new ConfirmedPublisher(Broker.at(lab.url(link.port())), NAME, 10, Duration.ofMillis(20)));
        lab.closeLater(link::cut);
        Wait.until("the publisher has connected", ready::hasStruck);
        Trap loss = link.before(PUBLISH, link::swallowReplies);
        int confirms = lab.journal().count(CONFIRM);
        Call<Boolean> overlooked = Call.started(
                lab,
                () -> catchThrowable(() -> call.with(impatient)) == null
                        && lab.journal().count(CONFIRM) == confirms);

        Wait.upTo(Fixtures.PATIENCE, () -> overlooked.isDone() || loss.hasStruck());
        if (!Wait.upTo(Duration.ofSeconds(1), overlooked::isDone)) {
            loss.disarm();
            link.cut(); // the publisher connects again, and then gets its confirms
        }
        return overlooked.result();
    }

    /** Whether the call returns with no confirm once its own wait has ended, by an interrupt or by a time limit. */
    static boolean stopsWaitingInSilence(Sandbox lab, Clock clock, Call.Job call) {
        return Stream.of(End.values())
                .anyMatch(end -> new LateConfirm(lab, lab.network(), clock, PUBLISH)
                        .behindAPublisher()
                        .isOverlooked(end, call));
    }
}
