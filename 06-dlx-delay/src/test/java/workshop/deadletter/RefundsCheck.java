package workshop.deadletter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.deadletter.Fixtures.DEAD;
import static workshop.deadletter.Fixtures.PATIENCE;
import static workshop.deadletter.Fixtures.declareDeadLettering;
import static workshop.deadletter.Fixtures.properties;
import static workshop.deadletter.exercise.Refunds.PARKED;
import static workshop.deadletter.exercise.Refunds.WAITING;
import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.CONFIRM;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Date;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.common.ConfirmedPublisher;
import workshop.deadletter.exercise.Refunds;
import workshop.deadletter.parking.Copies;
import workshop.lab.ExerciseCheck;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.LongText;

@ExerciseCheck
class RefundsCheck {
    private static final int ATTEMPTS = 3;
    private static final byte[] BODY = "12.50 for Zoë".getBytes(ISO_8859_1); // a copy need not read it
    private static final AMQP.BasicProperties BARE =
            properties().messageId("refund 2").deliveryMode(2).build();
    private static final AMQP.BasicProperties FULL = BARE.builder()
            .messageId("refund 1")
            .correlationId("order 7")
            .contentType("text/plain")
            .type("refund")
            .replyTo("lesson06.receipts")
            .priority(3)
            .contentEncoding("identity")
            .appId("shop")
            .timestamp(Date.from(Instant.parse("2024-03-01T12:00:00Z")))
            .headers(headersOfManyTypes())
            .build();

    /** The second one comes twice, as after a resend. */
    private static final List<AMQP.BasicProperties> REFUNDS = List.of(FULL, BARE, BARE);

    public interface Answer {
        void retryOrPark(AMQP.BasicProperties properties, byte[] body) throws Exception;
    }

    Class<?> answer() {
        return Refunds.class;
    }

    /** Another process, which shares no field with earlier ones. */
    Answer newWorker(ConfirmedPublisher publisher, Sandbox lab) {
        return new Life(lab).load(Answer.class, answer(), publisher);
    }

    @Test
    @Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void eachRefundIsParkedAfterThreeAttempts(Sandbox lab) throws Exception {
        Channel channel = lab.queues().channel();
        declareDeadLettering(channel, WAITING, Map.of("x-message-ttl", 1)); // DEAD stands for the workers' queue
        Topology.declareQueue(channel, PARKED, Map.of());
        ConfirmedPublisher publisher = Publishers.working(lab);
        for (AMQP.BasicProperties refund : REFUNDS) {
            Fixtures.send(channel, DEAD, refund, bodyOf(refund));
        }

        List<GetResponse> atEachAttempt = new ArrayList<>();
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            List<GetResponse> failed = lab.queues().drain(DEAD);
            atEachAttempt.add(failed.get(0));
            failAll(failed, attempt, newWorker(publisher, lab), lab);
        }
        List<GetResponse> parked = lab.queues().drain(PARKED);
        parked.forEach(RefundsCheck::requireUnchanged);
        aRefundThatIsMovedBackIsParkedAgain(parked.get(0), newWorker(publisher, lab), lab);

        GetResponse first = atEachAttempt.get(0);
        Life life = new Life(lab);
        Answer worker = life.load(Answer.class, answer(), publisher);
        lab.journal().forgetEvents();
        require(
                !Publishers.stopsWaitingInSilence(
                        lab, life.clock(), () -> worker.retryOrPark(first.getProps(), first.getBody())),
                lost(first.getProps().getMessageId(), "its wait for the confirm was cut short"));
        for (GetResponse failed : List.of(first, atEachAttempt.get(ATTEMPTS - 1))) {
            aCopyThatIsNotConfirmedIsAnError(failed, publisher, lab);
        }
    }

    private static void failAll(List<GetResponse> refunds, int attempt, Answer worker, Sandbox lab) throws Exception {
        for (GetResponse refund : refunds) {
            requireUnchanged(refund);
            String id = refund.getProps().getMessageId();
            int confirms = lab.journal().count(CONFIRM);
            lab.journal().note(id, "attempt " + attempt + " at \"" + id + "\" fails, on worker " + attempt);
            worker.retryOrPark(refund.getProps(), refund.getBody());
            int copies = lab.journal().count(CONFIRM) - confirms;
            require(copies > 0, lost(id, "RabbitMQ had confirmed no copy after attempt " + attempt));
            require(copies == 1, "After attempt " + attempt + " there were " + copies + " copies of " + id + ".");
            int parked = lab.queues().ready(PARKED);
            require(
                    attempt == ATTEMPTS || parked == 0,
                    id + " was parked after attempt " + attempt + ". Each refund gets 3 attempts of its own.");
        }
        awaitCopies(refunds.size(), lab);
        if (attempt == ATTEMPTS && lab.queues().ready(DEAD) > 0) {
            throw new AssertionError(lab.queues().drain(DEAD).get(0).getProps().getMessageId()
                    + " failed 3 times, on 3 workers, and is still going round.\n"
                    + "The count must travel with the message. Workers share no field, and x-death starts again on"
                    + " each copy that we publish.");
        }
    }

    /** It may be parked at once, or get three new attempts. */
    private static void aRefundThatIsMovedBackIsParkedAgain(GetResponse parked, Answer worker, Sandbox lab)
            throws Exception {
        lab.journal().forgetEvents();
        GetResponse refund = parked;
        for (int attempt = 1; attempt <= ATTEMPTS; attempt++) {
            worker.retryOrPark(refund.getProps(), refund.getBody());
            awaitCopies(1, lab);
            if (lab.queues().ready(PARKED) > 0) {
                return;
            }
            refund = lab.queues().drain(DEAD).get(0);
        }
        throw new AssertionError(parked.getProps().getMessageId() + " was moved back from " + PARKED
                + " with its headers, and now goes round for ever.\nPark a refund whose count is above the limit too.");
    }

    private static void awaitCopies(int count, Sandbox lab) {
        require(
                Wait.upTo(
                        PATIENCE, () -> lab.queues().ready(DEAD) + lab.queues().ready(PARKED) >= count),
                "A refund failed, and was neither retried nor parked.");
    }

    private static Map<String, Object> headersOfManyTypes() {
        Map<String, Object> headers = new HashMap<>(Map.of("customer", 42, "x-trace", 7L, "urgent", true));
        headers.put("items", List.of(3, 8));
        headers.put("totals", Map.of("cents", 1_250));
        headers.put("coupon", null); // AMQP allows a header without a value
        return headers;
    }

    private static byte[] bodyOf(AMQP.BasicProperties refund) {
        return refund.equals(FULL) ? BODY : LongText.TEXT.getBytes(UTF_8);
    }

    private static void requireUnchanged(GetResponse copy) {
        AMQP.BasicProperties has = copy.getProps();
        AMQP.BasicProperties sent = FULL.getMessageId().equals(has.getMessageId()) ? FULL : BARE;
        String id = sent.getMessageId();
        require(id.equals(has.getMessageId()), "A copy has another id, so the bank cannot tell that it is a repeat.");
        require(Arrays.equals(copy.getBody(), bodyOf(sent)), "The copy of " + id + " has other bytes in its body.");
        require(has.getExpiration() == null, "The copy of " + id + " has an expiration, so it can vanish once parked.");
        require(
                Copies.headersOf(has)
                        .entrySet()
                        .containsAll(Copies.headersOf(sent).entrySet()),
                "The copy of " + id
                        + " has lost a header that it was sent with, or changed one. Add yours to the others.");
        require(
                has.builder().headers(sent.getHeaders()).build().equals(sent),
                "The copy of " + id + " has other properties than it was sent with. Change only the headers.");
    }

    private void aCopyThatIsNotConfirmedIsAnError(GetResponse failed, ConfirmedPublisher publisher, Sandbox lab)
            throws Exception {
        String id = failed.getProps().getMessageId();
        Publishers.Use call = each -> newWorker(each, lab).retryOrPark(failed.getProps(), failed.getBody());
        Channel channel = lab.queues().channel();
        lab.journal().forgetEvents();
        require(!Publishers.overlooksATimeout(lab, call), lost(id, "its copy timed out"));

        lab.journal().forgetEvents();
        channel.queueDelete(WAITING);
        channel.queueDelete(PARKED);
        require(catchThrowable(() -> call.with(publisher)) != null, lost(id, "no queue took its copy"));

        lab.journal().forgetEvents();
        for (String queue : List.of(WAITING, PARKED)) {
            Fixtures.declareFull(channel, queue);
        }
        require(catchThrowable(() -> call.with(publisher)) != null, lost(id, "a full queue refused its copy"));
    }

    private static String lost(String id, String why) {
        return "Lost: " + id + ". retryOrPark returned, though " + why + ", and the caller then acks.\n"
                + "Publish a copy, wait for the outcome, and throw unless it is confirmed.";
    }
}
