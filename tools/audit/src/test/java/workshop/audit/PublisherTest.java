package workshop.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.audit.Audited.PATIENT;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import workshop.audit.programs.Sender;

class PublisherTest {
    private static final String QUICK_FAULTS = "message-swallowed,confirm-swallowed,no-queue,full-queue";

    @ParameterizedTest
    @CsvSource({
        "no-confirms,       full-queue,        no-confirms",
        "unconfirmed,       message-swallowed, hides-errors",
        "ignored-nack,      full-queue,        ignores-nacks type=quorum",
        "false-commit,      full-queue,        transaction type=quorum",
        "unroutable,        no-queue,          not-mandatory",
        "ignored-return,    no-queue,          ignores-returns",
        "transient-queue,   restart,           transient-queue",
        "transient-message, restart,           transient"
    })
    void oneBadHabitTripsItsRule(String rule, String fault, String habits) {
        Audited.of(PATIENT + " --only=" + fault, Sender.class, habits).finds(rule);
    }

    @Test
    void theTwinThatFailsLoudlyHasLostNothing() {
        Audited audit = Audited.of(PATIENT + " --only=alarm," + QUICK_FAULTS, Sender.class, "");

        audit.passes("message-swallowed", "confirm-swallowed", "no-queue", "full-queue", "alarm");
        assertThat(audit.each("advice", "name")).isEmpty();
    }

    @Test
    void aPersistentMessageOutlastsARestartAndSoDoesATransientOneInAQuorumQueue() {
        Audited.of(PATIENT + " --only=restart", Sender.class, "logs-to-a-quorum-queue")
                .passes("restart");
    }

    @Test
    void identicalBodiesWithNoIdsAreCounted() {
        String habits = "count=3 same-bodies no-ids ";
        String options = PATIENT + " --only=message-swallowed";

        Audited resent = Audited.of(options + " --thorough", Sender.class, habits + "resends")
                .passes("message-swallowed");

        assertThat(resent.each("trials", "aim")).containsExactlyInAnyOrder("first", "middle", "last");
        assertThat(resent.each("trials", "detail")).containsOnly("it sent the message again");
        Audited.of(options, Sender.class, habits + "hides-errors").finds("unconfirmed");
    }

    @Test
    void aTransactionIsAsGoodAsAConfirm() {
        Audited.of(PATIENT + " --only=" + QUICK_FAULTS, Sender.class, "transaction resends")
                .passes(QUICK_FAULTS.split(",", -1));
    }

    @Test
    void anAlternateExchangeIsAsGoodAsMandatory() {
        Audited.of(PATIENT + " --only=no-queue", Sender.class, "alternate not-mandatory")
                .passes("no-queue");
    }

    @Test
    void whatItDoesNotDeclareIsProvidedAndNotHeldAgainstIt() {
        Audited audit = Audited.of(PATIENT + " --only=no-queue,restart", Sender.class, "declares-nothing transient");

        audit.passes("no-queue");
        assertThat(audit.each("trials", "result")).containsExactly("passed", "not tried");
        assertThat(audit.each("advice", "name")).containsExactly("maybe-transient");
    }

    @Test
    void adviceDoesNotFailTheRun() {
        Audited audit = Audited.of(
                PATIENT + " --only=no-queue", Sender.class, "count=3 reconnects no-ids serialised transient-queue");

        assertThat(audit.passes("no-queue").each("advice", "name"))
                .containsExactly("no-ids", "connection-per-message", "java-serialisation", "refused-by-4-3");
    }
}
