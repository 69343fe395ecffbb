package workshop.workqueues;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONNECT;
import static workshop.lab.journal.Kind.CONSUME;
import static workshop.lab.journal.Kind.DELETE;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.PURGE;
import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.AMQP;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import workshop.lab.journal.Event;

/** What this lesson asks of every worker, read from the journal. An ack that is too early fails even if no crash hit it. */
final class WorkerRules {
    private static final String MULTIPLE =
            "With multiple=true an ack covers all earlier deliveries, unfinished ones too.";

    private WorkerRules() {}

    static void check(List<Event> events, Orders orders) {
        for (String task : orders.tried) {
            assertThat(orders.sent)
                    .withFailMessage(
                            "The work was given \"%s\", which nobody sent.%n"
                                    + "Read the task with Task.from, which changes nothing, and refuses a body that is not UTF-8.",
                            task)
                    .contains(task);
            assertThat(orders.triesOf(task))
                    .withFailMessage(
                            "\"%s\" always throws, and was tried more than %d times.%n"
                                    + "Hand it back to the queue, which counts the deliveries and ends them.",
                            task, Orders.MOST_TRIES)
                    .isLessThanOrEqualTo(Orders.MOST_TRIES);
        }
        events.stream()
                .filter(ACK.or(REJECT).and(event -> event.answers() != null))
                .sorted(comparing(event -> orders.done.contains(event.message().name()))) // a real loss comes first
                .forEach(event -> expectTheTruth(event, events.subList(0, events.indexOf(event))));
    }

    /** It is enough to see these: the worker need not get any further. */
    static boolean isForbidden(Event event) {
        return PUBLISH.or(PURGE).or(DELETE).test(event) || settlesNothing(event);
    }

    static void expectNothingForbidden(List<Event> events) {
        boolean acksSeveral =
                events.stream().anyMatch(event -> event.method() instanceof AMQP.Basic.Ack ack && ack.getMultiple());
        assertThat(events)
                .withFailMessage("A delivery was settled twice, and for that RabbitMQ closes the channel: unknown "
                        + "delivery tag.\nEach delivery takes one ack or one reject, and with autoAck neither."
                        + (acksSeveral ? "\n" + MULTIPLE : ""))
                .noneMatch(WorkerRules::settlesNothing);
        assertThat(events)
                .withFailMessage("The worker published a task itself. That copy can be lost, and no queue counts its "
                        + "tries.\nReject the task, and the broker moves it safely.")
                .noneMatch(PUBLISH);
        assertThat(events)
                .withFailMessage("The worker emptied or deleted a queue. That loses the tasks that wait there.")
                .noneMatch(WorkerRules::isForbidden);
    }

    /** Of the worker that connected last. A prefetch applies to each consumer that starts later on the same channel. */
    static int prefetchOfTheNewest(List<Event> all) {
        Event connect =
                all.stream().filter(CONNECT).reduce((first, second) -> second).orElseThrow();
        List<Event> events = all.subList(all.indexOf(connect), all.size());
        assertThat(events)
                .withFailMessage("The worker does not consume %s. Call basicConsume before you return.", Tasks.QUEUE)
                .anyMatch(CONSUME.and(event -> event.queue().equals(Tasks.QUEUE)));
        Map<Integer, Integer> byChannel = new HashMap<>();
        int total = 0;
        for (Event event : events) {
            if (event.method() instanceof AMQP.Basic.Qos qos) {
                assertThat(qos.getGlobal())
                        .withFailMessage(
                                "The prefetch is global, which quorum queues do not support. Call basicQos(count).")
                        .isFalse();
                byChannel.put(event.channel(), qos.getPrefetchCount());
            } else if (event.method() instanceof AMQP.Basic.Consume consume) {
                int limit = byChannel.getOrDefault(event.channel(), 0);
                assertThat(limit > 0 || consume.getNoAck())
                        .withFailMessage("The worker has no prefetch, so it takes every task, and other workers get "
                                + "none.\nCall basicQos before basicConsume. To RabbitMQ, 0 means no limit.")
                        .isTrue();
                assertThat(consume.getExclusive())
                        .withFailMessage("The consumer is exclusive, so no other worker can share the queue.")
                        .isFalse();
                total += limit;
            }
        }
        return total;
    }

    private static boolean settlesNothing(Event event) {
        return ACK.or(REJECT).test(event) && event.count() == 0 && !event.isSwallowed();
    }

    private static void expectTheTruth(Event answer, List<Event> earlier) {
        String task = answer.message().name();
        boolean done = earlier.stream().anyMatch(event -> Orders.says(event, task, "is done"));
        List<Event> sinceTheDelivery = earlier.subList(earlier.indexOf(answer.answers()) + 1, earlier.size());
        long begun = count(sinceTheDelivery, task, "begins");
        long thrown = count(sinceTheDelivery, task, "throws");
        if (ACK.test(answer) && !done && task.isEmpty()) {
            throw new AssertionError("A task with an empty text was acknowledged without its work. Skip no task.");
        }
        if (ACK.test(answer) && (!done || (thrown > 0 && thrown == begun))) {
            boolean failed = thrown > 0 || task.equals(Orders.NOT_UTF_8);
            throw new AssertionError(failed ? ackedAfterAFailure(task) : ackedTooEarly(task, answer));
        }
        if (REJECT.test(answer) && begun > thrown) {
            throw new AssertionError(
                    done
                            ? "\"" + task + "\" was done, and then rejected.\n"
                                    + "A reject says \"I could not do it\". Finished work takes an ack."
                            : "\"" + task + "\" was rejected while its work was still going on.\n"
                                    + "Reject only the task that threw: with multiple, a nack covers earlier ones too.");
        }
    }

    private static String ackedAfterAFailure(String task) {
        return "The task \"" + task + "\" failed. The broker forgot it because it was acknowledged.\n"
                + "Ack only when the work has returned: not in finally, and not after a catch.";
    }

    private static String ackedTooEarly(String task, Event ack) {
        String loss =
                "\"" + task + "\" was not done yet, and the broker had already forgotten it. A crash then loses it.\n";
        if (ack.isInferred()) {
            return loss + "With autoAck, a task counts as done as soon as it is sent.";
        }
        return ack.method() instanceof AMQP.Basic.Ack sent && sent.getMultiple()
                ? loss + MULTIPLE
                : loss + "Ack a task only after its own work has returned, even if it is a redelivery.";
    }

    private static long count(List<Event> events, String task, String what) {
        return events.stream().filter(event -> Orders.says(event, task, what)).count();
    }
}
