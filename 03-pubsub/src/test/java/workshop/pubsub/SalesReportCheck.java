package workshop.pubsub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CANCEL;
import static workshop.lab.journal.Kind.CONSUME;
import static workshop.pubsub.Instance.ACK_LIMIT;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import workshop.common.Subscription;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Failure;
import workshop.lab.journal.Event;
import workshop.pubsub.exercise.SalesReport;

@ExerciseCheck
class SalesReportCheck {
    interface Answer {
        Subscription read(Channel channel, Consumer<String> handler) throws IOException;
    }

    private Sandbox lab;
    private Checkout checkout;
    /** One for every start, so that a place that is kept in a static field shows. */
    private Life process;

    Class<?> answer() {
        return SalesReport.class;
    }

    @Test
    void readsAllRecordedOrdersAndThenNewOnes(Sandbox sandbox) throws Exception {
        lab = sandbox;
        process = new Life(lab);
        start("the first report", order -> {}).stop(); // before there is a stream
        History.declare(lab.queues().channel());
        checkout = new Checkout(lab);
        checkout.place(5);
        checkout.announce(Service.SAMPLE);
        checkout.announce(Service.SAMPLE);

        Instance report = start("the report", order -> {});
        checkout.place(1);
        expectItToGetPastItsPrefetch(report);
        expectEveryOrder(
                report,
                "Orders 1 to 5 are in the stream, but the report did not start at the first of them.\n"
                        + "Offsets count from 0, and a reader that names none gets only what comes later.");
        report.stop();

        Instance again = start("the next report", order -> {});
        assertThat(checkout.catchUp(again.inbox))
                .withFailMessage("After a second start, the report gets no new orders.")
                .isTrue();
        expectEveryOrder(again, "The report is built afresh at each start, so it must not go on where it stopped.");
        doesNotSkipWhatIsNoText(again);

        List<Failure> exceptions = Failure.exceptions();
        for (int thrown = 0; thrown < exceptions.size(); ) {
            thrown += Math.max(1, stopsOrTriesAgain(exceptions.subList(thrown, exceptions.size())));
        }
        stopsOrTriesAgain(Failure.errors());
        process = new Life(lab); // so that no earlier report gets the interrupt
        process.clock().interruptTheNextSleep();
        stopsOrTriesAgain(List.of(Failure.ILLEGAL_STATE));
    }

    /** It may hand over any text for such a body, or stop. */
    private void doesNotSkipWhatIsNoText(Instance report) throws Exception {
        String next = "sample behind the unreadable one";
        lab.queues().channel().basicPublish(Orders.EXCHANGE, "", null, "sample of crème".getBytes(ISO_8859_1));
        lab.queues().publish(Orders.EXCHANGE, "", List.of(next));
        Wait.upTo(ACK_LIMIT, () -> !report.isRunning() || report.inbox.events().contains(next));
        List<String> events = report.inbox.events();
        assertThat(events.contains(next) && events.get(events.indexOf(next) - 1).startsWith("marker "))
                .withFailMessage(
                        "An order was not UTF-8, and the report went on without it. Hand it over with Text.show.")
                .isFalse();
        report.channel.getConnection().abort();
    }

    /** A stream sends more only after acks. */
    private void expectItToGetPastItsPrefetch(Instance report) throws Exception {
        report.expectItToKeepGoing(Orders.EXCHANGE);
        assertThat(Wait.upTo(ACK_LIMIT, () -> lab.journal().count(ACK) > 0))
                .withFailMessage("The report acknowledges nothing, so it stalls once its prefetch is used up.")
                .isTrue();
        assertThat(checkout.catchUp(report.inbox))
                .withFailMessage("The report does not get new orders. It must go on reading, and ack what it reads.")
                .isTrue();
    }

    private void expectEveryOrder(Instance report, String whyLost) {
        Ledger ledger = checkout.ledger(report.inbox);
        assertThat(ledger.lost())
                .withFailMessage("%s%n%s", ledger.report(), whyLost)
                .isEmpty();
        assertThat(ledger.isExact() && ledger.reordered().isEmpty())
                .withFailMessage(
                        "%s%nHand each order to the handler once, as it is, and in order.", ledger.reportWithOrder())
                .isTrue();
        assertThat(report.inbox.events())
                .withFailMessage(
                        "\"%s\" is in the stream twice, and the handler did not get it twice, unchanged and read as UTF-8.",
                        Service.SAMPLE)
                .containsSequence(Service.SAMPLE, Service.SAMPLE);
    }

    /** Returns how often it tried. */
    private int stopsOrTriesAgain(List<Failure> failures) throws Exception {
        lab.journal().forgetEvents();
        FailingWork work = new FailingWork(lab, process.clock(), "order 3", failures);
        Instance report = start("the report that meets " + failures.get(0), work);
        BooleanSupplier hasStopped =
                () -> !report.isRunning() || !report.events(CANCEL).isEmpty();
        BooleanSupplier goesOn = () -> report.inbox.orders().contains("order 4");
        Wait.upTo(
                FailingWork.WATCH_LIMIT,
                () -> hasStopped.getAsBoolean() || goesOn.getAsBoolean() || work.hasBeenWatchedEnough());
        if (report.isRunning() && hasStopped.getAsBoolean()) { // it has cancelled, and may subscribe again
            Wait.upTo(Duration.ofSeconds(3), () -> work.attempts() > 1 || goesOn.getAsBoolean() || !report.isRunning());
        }

        String advice = "Let the exception through: Subscription then stops, and says why.";
        assertThat(goesOn.getAsBoolean())
                .withFailMessage(
                        "The handler threw at order 3, and the report went on without it. Its sums are now wrong.%n%s",
                        advice)
                .isFalse();
        assertThat(report.inbox.orders())
                .withFailMessage(
                        "The handler threw at order 3, and then got order 1 again. Its sums are now wrong.%n%s", advice)
                .doesNotHaveDuplicates();
        work.expectPauses();
        assertThat(work.isNoLongerTried() && !hasStopped.getAsBoolean())
                .withFailMessage(
                        "The handler threw at order 3. The report looks alive, but it reads no more.%n%s", advice)
                .isFalse();
        return work.attempts();
    }

    private Instance start(String name, Consumer<String> work) throws Exception {
        Instance report = new Instance(lab, process, name);
        report.setWork(work);
        try {
            return report.start(
                    (life, channel, handler) ->
                            life.load(Answer.class, answer()).read(channel, handler),
                    "");
        } finally {
            for (Event consume : report.events(CONSUME)) {
                Map<String, Object> arguments = ((AMQP.Basic.Consume) consume.method()).getArguments();
                if (arguments != null && arguments.get("x-stream-offset") != null) {
                    expectTheOldest(arguments.get("x-stream-offset"));
                }
            }
        }
    }

    /** The check's orders are seconds old and cannot be backdated, so it looks at where the reader asks to start. */
    private static void expectTheOldest(Object offset) {
        long secondsBack = Long.MAX_VALUE;
        if (offset instanceof Date time) {
            secondsBack = Duration.between(time.toInstant(), Instant.now()).toSeconds();
        } else if (!(offset instanceof Number)
                && !List.of("first", "last", "next").contains(offset.toString())) {
            Matcher age = Pattern.compile("(\\d{1,10})([smhDMY])").matcher(offset.toString());
            assertThat(age.matches())
                    .withFailMessage(
                            "RabbitMQ knows no offset \"%s\".%n"
                                    + "It takes \"first\", \"last\", \"next\", a time, or a number without quotes.",
                            offset)
                    .isTrue();
            long[] secondsIn = {1, 60, 3_600, 86_400, 31 * 86_400, 365 * 86_400};
            secondsBack = Long.parseLong(age.group(1)) * secondsIn["smhDMY".indexOf(age.group(2))];
        }
        assertThat(secondsBack)
                .withFailMessage(
                        "A quiet stream holds months of orders, and the report skips those from before \"%s\".%n"
                                + "Start at the oldest order, however old it is.",
                        offset)
                .isGreaterThanOrEqualTo(Duration.ofDays(3_650).toSeconds());
    }
}
