package workshop.deadletter;

import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.deadletter.Fixtures.PATIENCE;
import static workshop.deadletter.Fixtures.text;
import static workshop.deadletter.exercise.Reminders.DUE;
import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.DECLARE_QUEUE;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import workshop.common.ConfirmedPublisher;
import workshop.deadletter.exercise.Reminders;
import workshop.lab.Call;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Clock;
import workshop.lab.answer.Lasting;
import workshop.lab.answer.LongText;
import workshop.lab.answer.Program;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;

@ExerciseCheck
class RemindersCheck {
    private static final Duration HOUR = Duration.ofHours(1);

    /** Longest first. Two differ by whole days, two pairs are close together, and two are the same. */
    private static final Map<String, Duration> DELAYS = new TreeMap<>(Map.of(
            "reminder 1",
            Duration.ofDays(30),
            "reminder 1a",
            Duration.ofDays(30).minusMillis(1),
            "reminder 1b",
            Duration.ofDays(1),
            "reminder 2",
            HOUR.plusMillis(3),
            "reminder 3",
            HOUR,
            "reminder 4",
            HOUR));

    interface Answer {
        void schedule(Channel channel, ConfirmedPublisher publisher, String text, Duration delay) throws Exception;
    }

    private interface Trouble {
        void cause() throws IOException;
    }

    private final Map<String, String> queueOf = new TreeMap<>();
    private final Clock clock = new Clock();
    private Sandbox lab;
    private Answer program;
    private Connection connection;
    private ConfirmedPublisher publisher;

    Class<?> answer() {
        return Reminders.class;
    }

    @Test
    @Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aShortDelayOvertakesALongOne(Sandbox sandbox) throws Exception {
        lab = sandbox;
        restart();
        connection = lab.factory().newConnection("the program");
        publisher = Publishers.working(lab);
        Topology.declareQueue(lab.queues().channel(), DUE, Map.of());

        for (String reminder : DELAYS.keySet()) {
            if (reminder.equals("reminder 4")) {
                restart(); // it must still find the queue of reminder 3
            }
            schedule(reminder, DELAYS.get(reminder));
        }
        eachLongReminderWaitsForItsOwnDelay();
        aShortReminderArrives();
        aLongReminderWouldArrive();
        Lasting.requireNothingRemoved(lab.journal().events());
        Lasting.requireOfExchanges(lab.journal().events());
        twoRemindersMayHaveTheSameText();
        anyTextArrivesAsItIs();
        aReminderThatIsNotConfirmedIsAnError();
    }

    /** A new process, with nothing in the answer's static fields. */
    private void restart() {
        program = new Program(answer(), clock).behind(Answer.class);
    }

    private void call(ConfirmedPublisher through, String reminder, Duration delay) throws Exception {
        lab.journal()
                .note(
                        reminder,
                        "schedule is called for \"" + LongText.brief(reminder) + "\", due in " + delay.toMillis()
                                + " ms");
        program.schedule(connection.createChannel(), through, reminder, delay);
    }

    private void schedule(String reminder, Duration delay) throws Exception {
        int confirms = lab.journal().count(CONFIRM);
        Call<Boolean> scheduling = Call.started(lab, () -> {
            call(publisher, reminder, delay);
            return lab.journal().count(CONFIRM) > confirms;
        });

        require(
                scheduling.endsWithin(PATIENCE),
                "schedule did not return within 10 seconds. Let the broker do the waiting: it survives our restarts.");
        scheduling.passOnFailure();
        require(
                scheduling.result(),
                unconfirmed(
                        reminder.isEmpty() ? "an empty reminder" : LongText.brief(reminder),
                        "RabbitMQ had not confirmed it"));
    }

    private void eachLongReminderWaitsForItsOwnDelay() throws Exception {
        List<String> early = lab.queues().drainTexts(DUE);
        require(early.isEmpty(), String.join(", ", early) + " came at once, and not after an hour or more.");
        List<String> found = new ArrayList<>();
        int fullest = 0;
        for (QueueInfo queue : QueueRules.byName(lab).values()) {
            Lasting.queue(queue).requireKeepsItsMessages();
            List<GetResponse> waiting = lab.queues().drain(queue.getName());
            waiting.forEach(message -> requireOnTime(message, waiting.get(0), queue));
            waiting.forEach(message -> found.add(text(message)));
            waiting.forEach(message -> queueOf.put(text(message), queue.getName()));
            fullest = Math.max(fullest, waiting.size());
        }
        for (String reminder : DELAYS.keySet()) {
            require(found.contains(reminder), reminder + " is in no queue: it was dropped, or left far too early.");
            require(Collections.frequency(found, reminder) == 1, reminder + " is stored twice, and would come twice.");
        }
        require(
                fullest > 1,
                "Each reminder got a queue of its own, and they would pile up. One for each delay will do.");
    }

    private static void requireOnTime(GetResponse message, GetResponse head, QueueInfo queue) {
        String reminder = text(message);
        require(
                DELAYS.containsKey(reminder),
                "'" + reminder + "' waits in a queue, and is not the text that was given.");
        long delay = DELAYS.get(reminder).toMillis();
        long ttl = ttl(message, queue);
        require(ttl != Long.MAX_VALUE, reminder + " has no TTL, so it never leaves " + queue.getName() + ".");
        require(
                ttl == delay,
                reminder + " has a delay of " + delay + " ms, and leaves its queue after " + ttl + " ms.");
        require(
                ttl(head, queue) <= ttl,
                reminder + ", due in " + delay + " ms, is stuck behind one due in " + ttl(head, queue) + " ms.\n"
                        + "A message expires only when it is at the head of its queue.");
        Lasting.queue(queue).requireSafeDeadLetters();
        require(
                Integer.valueOf(2).equals(message.getProps().getDeliveryMode()),
                reminder + " is not persistent, so a restart of the broker would lose it in " + DUE + ".");
    }

    /** If the message and its queue both have one, the lower wins. */
    private static long ttl(GetResponse message, QueueInfo queue) {
        String own = message.getProps().getExpiration();
        return Math.min(own == null ? Long.MAX_VALUE : Long.parseLong(own), QueueRules.number(queue, "x-message-ttl"));
    }

    private void aShortReminderArrives() throws Exception {
        String reminder = " reminder 5 for Zoë ";
        schedule(reminder, Duration.ofMillis(5));
        String asked = lab.journal()
                .events(PUBLISH.of(reminder))
                .get(0)
                .message()
                .properties()
                .getExpiration();
        require(
                "5".equals(asked) || hasAQueueWithATtlOf(5),
                "A reminder has a delay of 5 ms, and got another TTL. Keep each delay exact.");
        awaitDue(reminder);
        List<String> due = lab.queues().drainTexts(DUE);
        require(
                due.equals(List.of(reminder)),
                reminder + " must arrive once, unchanged and in UTF-8. This arrived: " + due + ".");
    }

    private boolean hasAQueueWithATtlOf(long millis) {
        return QueueRules.byName(lab).values().stream()
                .anyMatch(queue -> QueueRules.number(queue, "x-message-ttl") == millis);
    }

    /** Of two TTLs the lower wins, so a copy with a short one shows where the reminder goes in a month. */
    private void aLongReminderWouldArrive() throws Exception {
        Message sent = lab.journal().events(PUBLISH.of("reminder 1")).get(0).message();
        lab.queues()
                .channel()
                .basicPublish(
                        sent.exchange(),
                        sent.routingKey(),
                        sent.properties().builder().expiration("1").build(),
                        sent.start());
        awaitDue("reminder 1");
    }

    private void anyTextArrivesAsItIs() throws Exception {
        lab.queues().drain(DUE);
        for (String reminder : List.of("", "Two\r\nlines\n", LongText.TEXT)) {
            String name = "The reminder \"" + LongText.brief(reminder) + "\"";
            schedule(reminder, Duration.ofMillis(5));
            awaitDue(name);
            require(lab.queues().drainTexts(DUE).equals(List.of(reminder)), name + " must arrive once, and unchanged.");
        }
    }

    private void twoRemindersMayHaveTheSameText() throws Exception {
        String reminder = "your basket is waiting";
        for (int process = 1; process <= 2; process++) { // a counter starts again in each
            restart();
            schedule(reminder, HOUR);
        }
        List<Event> sent = lab.journal().events(PUBLISH.of(reminder));
        String id = sent.get(0).message().properties().getMessageId();
        require(
                id == null
                        || sent.stream()
                                .anyMatch(event -> !event.message().name().equals(id)),
                "Two reminders with the same text got the same id, so a receiver would drop the second as a repeat.");
    }

    private void awaitDue(String reminder) {
        require(
                Wait.upTo(PATIENCE, () -> lab.queues().ready(DUE) > 0),
                reminder + " expired, and did not reach " + DUE + ". Its queue must dead-letter to there.");
    }

    private void aReminderThatIsNotConfirmedIsAnError() throws Exception {
        require(
                !Publishers.stopsWaitingInSilence(lab, clock, () -> call(publisher, "reminder 6", HOUR)),
                unconfirmed("reminder 6", "its wait for the confirm was cut short"));
        require(
                !Publishers.overlooksATimeout(lab, slow -> call(slow, "reminder 7", HOUR)),
                unconfirmed("reminder 7", "its publish timed out"));
        require(
                lab.journal().events(PUBLISH.of("reminder 7")).stream()
                                .map(event -> event.message().name())
                                .distinct()
                                .count()
                        < 2,
                "reminder 7 was sent again with a new id, so nobody can tell that it is a repeat. Keep its id.");

        String queue = queueOf.get("reminder 3");
        Channel admin = lab.queues().channel();
        requireStoredOrThrown("reminder 8", HOUR, "no queue took it", () -> {
            lab.journal().fault("somebody deletes the queue " + queue);
            admin.queueDelete(queue);
        });
        aDeletedQueueComesBack(queue);
        requireStoredOrThrown("reminder 9", HOUR.multipliedBy(2), "a full queue refused it", () -> {
            // A new queue, because a channel fails if a queue that it has used comes back with another type.
            List<Event> declared = lab.journal()
                    .events(DECLARE_QUEUE.and(event -> !event.queue().equals(DUE)));
            String newest = declared.get(declared.size() - 1).queue();
            lab.journal().fault(newest + " is full");
            admin.queueDelete(newest);
            Fixtures.declareFull(admin, newest);
        });
    }

    private void aDeletedQueueComesBack(String queue) {
        ConfirmedPublisher fresh = Publishers.working(lab); // its channel has never used the old queue
        require(
                catchThrowable(() -> call(fresh, "the next reminder", HOUR)) == null,
                "Somebody deleted " + queue + ", and schedule still fails for the next reminder with that delay.\n"
                        + "Declare the queue again: one that you declared earlier may be gone.");
    }

    /** The trouble comes while the reminder is on its way. */
    private void requireStoredOrThrown(String reminder, Duration delay, String why, Trouble trouble) throws Exception {
        lab.network().before(PUBLISH.of(reminder), () -> {
            try {
                trouble.cause();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
        if (catchThrowable(() -> call(publisher, reminder, delay)) == null) {
            List<String> stored = new ArrayList<>();
            for (String name : QueueRules.byName(lab).keySet()) {
                stored.addAll(lab.queues().drainTexts(name));
            }
            require(stored.contains(reminder), unconfirmed(reminder, why));
        }
    }

    private static String unconfirmed(String reminder, String why) {
        return "schedule returned for " + reminder + ", though " + why + ".\n"
                + "Hand it to the broker, wait for the outcome, and throw unless it is confirmed.";
    }
}
