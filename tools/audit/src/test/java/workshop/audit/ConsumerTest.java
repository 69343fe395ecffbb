package workshop.audit;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.audit.Audited.IMPATIENT;
import static workshop.audit.Audited.PATIENT;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import workshop.audit.programs.Receiver;
import workshop.audit.programs.Sender;
import workshop.audit.stage.Broker;
import workshop.lab.server.Node;
import workshop.lab.server.Os;

class ConsumerTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "auto-ack,           killed-holding,    auto-ack",
        "ack-before-publish, killed-publishing, relays acks-first",
        "no-recovery,        link-cut,          stays",
        "ignored-cancel,     queue-deleted,     ignores-cancel",
        "stopped-by-message, malformed,         throws stays two-queues"
    })
    void oneBadHabitTripsItsRule(String rule, String fault, String habits) {
        Audited.of(IMPATIENT + " --only=" + fault, Receiver.class, habits).finds(rule);
    }

    /** On the wire, this is also Spring's AUTO: an ack after the listener has returned. */
    @Test
    void theTwinThatAcksAfterItsWorkPasses() {
        Audited audit = Audited.of(PATIENT + " --thorough", Receiver.class, "recovers");

        audit.passes("killed-holding", "link-cut", "queue-deleted", "malformed");
        assertThat(audit.each("advice", "name")).isEmpty();
    }

    @Test
    void theTwinThatAcksAfterItsConfirmPasses() {
        Audited.of(PATIENT + " --only=killed-publishing,full-queue", Receiver.class, "relays")
                .passes("killed-publishing", "full-queue");
    }

    @Test
    void anAckWithNothingPublishedIsNoLossForARelayThatFilters() {
        Audited.of(PATIENT + " --only=killed-publishing", Receiver.class, "relays filters")
                .passes("killed-publishing");
    }

    /** The second queue is a classic one. */
    @Test
    void aMessageLoopsWithoutEndUnlessItsQueueHasALimit() {
        Audited.of(PATIENT + " --only=malformed", Receiver.class, "requeues type=quorum two-queues")
                .finds("poison-loop");
        Audited.of(PATIENT + " --only=malformed", Receiver.class, "requeues type=quorum")
                .passes("malformed");
    }

    /** The broker is a real one that only gives another version. Its limit is too high to end the loop in time. */
    @Test
    void aLoopOfNacksNeverPassesAndIsAFindingFromVersion43() {
        Node node = Broker.start().node();
        String options = PATIENT + " --only=malformed";
        if (!node.isAtLeast("4.3")) {
            Audited.of(options, Receiver.class, "nacks type=quorum").couldNotTell("from RabbitMQ 4.3 none does");
        }

        node.run("rabbitmqctl", "eval", "application:set_env(rabbit, server_properties, [{version, \"4.3.5\"}]).");
        try {
            Audited.of(options, Receiver.class, "nacks type=quorum limit=150").finds("poison-loop");
        } finally {
            node.run("rabbitmqctl", "eval", "application:set_env(rabbit, server_properties, []).");
        }
    }

    @Test
    void aLoopIsSeenInCopiesThatHaveLostTheirProperties() {
        Audited.of(PATIENT + " --only=malformed", Receiver.class, "republishes").finds("poison-loop");
    }

    @Test
    void aMessageInADelayQueueIsNotDoneWithButAParkedOneIs() {
        Audited delayed = Audited.of(IMPATIENT + " --only=malformed", Receiver.class, "rejects-to=delay");
        assertThat(delayed.each("trials", "result")).isNotEmpty().doesNotContain("passed");
        Audited.of(PATIENT + " --only=malformed", Receiver.class, "rejects-to=parking")
                .passes("malformed");
    }

    @Test
    void aRelayThatAcksFirstIsNotToldThatItIgnoredTheNack() {
        Audited audit = Audited.of(PATIENT + " --only=full-queue", Receiver.class, "drains relays acks-first");
        assertThat(audit.finds("ack-before-publish").out()).contains("has acked the delivery from orders");
    }

    @Test
    void effectsShowWorkThatWasAckedAndNeverDone() {
        withEffects(IMPATIENT + " --only=killed-after-ack", "acks-first").finds("ack-before-work");
    }

    @Test
    void effectsShowWorkThatWasDoneTwice() {
        Audited audit = withEffects(PATIENT + " --only=killed-holding,repeat", "forgets-ids");

        assertThat(audit.finds("done-twice").each("trials", "result"))
                .filteredOn("finding"::equals)
                .hasSize(2);
    }

    @Test
    void aRepeatIsNoHarmToTheTwinThatRemembersIds() {
        withEffects(PATIENT + " --only=killed-after-ack,repeat", "recovers").passes("killed-after-ack", "repeat");
    }

    @Test
    void effectsThatAreTooLongToReadAreNotTakenForLostWork() throws IOException {
        Files.writeString(folder.resolve("the effects.txt"), "[7]".repeat(40_000));

        withEffects(IMPATIENT, "").couldNotTell("--effects prints too much");
    }

    @Test
    void aStreamMayBeReplayed() {
        withEffects(PATIENT + " --only=killed-holding,link-cut,repeat", "type=stream forgets-ids recovers")
                .passes("link-cut");
    }

    @Test
    void aTemporarySubscriptionMayMissMessages() {
        Audited audit = Audited.of(
                PATIENT + " --only=killed-holding,link-cut",
                Receiver.class,
                "subscribes auto-ack no-prefetch recovers");

        assertThat(audit.passes("link-cut").each("advice", "name")).containsExactly("no-prefetch", "temporary-queue");
    }

    @Test
    void aProgramThatDrainsItsQueueAndEndsIsFedFirst() {
        Audited audit = Audited.of(PATIENT + " --only=killed-holding", Receiver.class, "drains ends-slowly");

        assertThat(audit.passes("killed-holding").each("advice", "name")).containsExactly("polling");
    }

    @Test
    void aServerMayLoseAReplyThatNoOneWaitsFor() {
        Audited audit =
                Audited.of(PATIENT + " --only=no-queue,restart,malformed", Receiver.class, "replies declares-nothing");

        assertThat(audit.passes("malformed").each("advice", "name")).contains("shared-connection");
    }

    @Test
    void aConsumerOfJsonNeedsAMessage() throws IOException {
        // As Windows PowerShell saves it.
        Path message = Files.writeString(folder.resolve("an order.json"), "\uFEFF{\"id\": \"{{id}}\"}", UTF_16LE);
        String options = PATIENT + " --only=link-cut";

        Audited.of(options, Receiver.class, "json").couldNotTell("--message FILE");
        Audited.of(options, Receiver.class, "json", "--message=" + message).passes("link-cut");
    }

    @Test
    void aCompanionFeedsItAndIsNotJudged() {
        String careless = Audited.shellCommand(Sender.class, "no-confirms", "not-mandatory", "text={ order ");

        Audited audit =
                Audited.of(PATIENT + " --only=full-queue,killed-holding", Receiver.class, "json", "--with=" + careless);

        assertThat(audit.passes("killed-holding").each("trials", "fault")).containsOnly("killed-holding");
    }

    private Audited withEffects(String options, String habits) {
        Path file = folder.resolve("the effects.txt");
        List<String> program = new ArrayList<>(Audited.command(Receiver.class, habits.split(" ", -1)));
        program.add("effects=" + file);
        List<String> all = new ArrayList<>(List.of(options.split(" ", -1)));
        all.addAll(List.of("--json", "--effects=" + (Os.WINDOWS ? "type " : "cat ") + Audited.quoted(file)));
        return Audited.of(all, program);
    }
}
