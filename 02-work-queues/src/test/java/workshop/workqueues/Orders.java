package workshop.workqueues;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.ACK;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.LongText;
import workshop.lab.journal.Event;

/** The tasks that a check sends, and the work that it hands to the answer. The work writes what it does to the journal. */
final class Orders {
    static final String NOT_UTF_8 = "not UTF-8";
    static final int MOST_TRIES = 100;
    /** Each of them fails, and then comes again with an id that the worker has seen. */
    private static final List<String> WITH_ID = List.of("task 5", "task 8", "task 10");

    final List<String> sent = new CopyOnWriteArrayList<>();
    final List<String> tried = new CopyOnWriteArrayList<>();
    final List<String> done = new CopyOnWriteArrayList<>();
    final Set<String> markedRedelivered = ConcurrentHashMap.newKeySet();

    private final Map<String, Runnable> troubles = new ConcurrentHashMap<>();
    private final List<CompletableFuture<Boolean>> holds = new CopyOnWriteArrayList<>();
    private final Set<Event> acks = ConcurrentHashMap.newKeySet();
    private final Sandbox lab;

    Orders(Sandbox lab) {
        this.lab = lab;
    }

    /** Most have no ids, since no producer has to set one. */
    void send(String... tasks) throws Exception {
        Channel channel = lab.queues().channel();
        if (sent.isEmpty()) {
            assertThat(catchThrowable(() -> Tasks.declare(channel)))
                    .withFailMessage(
                            "The worker declared its queues in another way than the producer. Use Tasks.declare.")
                    .isNull();
        }
        for (String task : tasks) {
            sent.add(task);
            if (task.equals(NOT_UTF_8)) {
                var named = new AMQP.BasicProperties.Builder().messageId(task).build();
                channel.basicPublish("", Tasks.QUEUE, named, "crème".getBytes(ISO_8859_1));
            } else if (task.equals(LongText.NAME)) {
                LongText.send(lab, "", Tasks.QUEUE);
            } else {
                var properties = new AMQP.BasicProperties.Builder().messageId(WITH_ID.contains(task) ? task : null);
                channel.basicPublish("", Tasks.QUEUE, properties.build(), task.getBytes(UTF_8));
            }
        }
        channel.waitForConfirmsOrDie(30_000);
    }

    /** Another worker gets the task first, by its higher priority, and goes away without doing it. */
    void sendAsRedelivered(String task) throws Exception {
        try (Channel other = lab.queues().channel().getConnection().createChannel()) {
            AtomicBoolean taken = new AtomicBoolean();
            Map<String, Object> first = Map.of("x-priority", Integer.MAX_VALUE);
            other.basicConsume(Tasks.QUEUE, /* autoAck= */ false, first, (tag, delivery) -> taken.set(true), tag -> {});
            send(task);
            Wait.until("the other worker has the task", taken::get);
            lab.journal().note(task, "another worker gets a new \"" + task + "\", and stops before it is done");
        }
    }

    /** From now on, each try at this task begins with this. */
    void onEachTry(String task, Runnable trouble) {
        troubles.put(task, trouble);
    }

    void failAlways(String task, RuntimeException failure) {
        onEachTry(task, () -> {
            throw failure;
        });
    }

    void failOnce(String task, RuntimeException failure) {
        failOnce(task, () -> {
            throw failure;
        });
    }

    void failOnce(String task, Runnable failure) {
        AtomicBoolean first = new AtomicBoolean(true);
        onEachTry(task, () -> {
            if (first.getAndSet(false)) {
                failure.run();
            }
        });
    }

    /** Makes the work on this task last until the result is completed. */
    CompletableFuture<Boolean> holdUp(String task) {
        CompletableFuture<Boolean> mayFinish = new CompletableFuture<>();
        lab.closeLater(() -> mayFinish.complete(true));
        onEachTry(task, mayFinish::join);
        holds.add(mayFinish);
        return mayFinish;
    }

    boolean isHeldUp() {
        return holds.stream().anyMatch(mayFinish -> !mayFinish.isDone());
    }

    void work(Life life, Task task) {
        String text = LongText.brief(task.text());
        lab.journal().note(text, describe(text, "begins"));
        Runnable trouble = troubles.getOrDefault(text, () -> {});
        if (task.redelivered()) {
            markedRedelivered.add(text);
        }
        tried.add(text);
        try {
            if (triesOf(text) <= MOST_TRIES) { // then it gives in, which ends an endless loop
                trouble.run();
            }
        } catch (RuntimeException | Error e) {
            lab.journal().note(text, describe(text, "throws " + e));
            throw e;
        }
        life.step("in the middle of the work");
        lab.journal().note(text, describe(text, "is done"));
        done.add(text);
        life.step("after the work");
    }

    int triesOf(String task) {
        return Collections.frequency(tried, task);
    }

    int timesDone(String task) {
        return Collections.frequency(done, task);
    }

    /** Whether the event is this class's note that the work on a task begins, throws or is done. */
    static boolean says(Event event, String task, String what) {
        return event.text().startsWith(describe(task, what));
    }

    /** Whether each task has been acknowledged, or else is among the failed ones. */
    boolean allHaveEnded() throws Exception {
        acks.addAll(lab.journal().events(ACK.and(ack -> !ack.isSwallowed() && ack.message() != null)));
        List<String> open = new ArrayList<>(sent);
        acks.forEach(ack -> open.remove(ack.message().name())); // a repeated ack ends no other task
        return lab.queues().ready(Tasks.FAILED) >= open.size();
    }

    /** For when all have ended. A task that was not done is then among the failed ones, or it was skipped. */
    void expectDone(String task, String otherwise) {
        assertThat(timesDone(task))
                .withFailMessage("\"%s\" was never done. %s", task, otherwise)
                .isPositive();
    }

    private static String describe(String task, String what) {
        return "the work on \"" + task + "\" " + what;
    }
}
