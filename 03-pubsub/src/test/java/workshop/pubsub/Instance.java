package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONSUME;
import static workshop.lab.journal.Kind.DELETE;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.PREFETCH;
import static workshop.lab.journal.Kind.PURGE;
import static workshop.lab.journal.Kind.REJECT;
import static workshop.lab.journal.Kind.REQUEUE;
import static workshop.lab.journal.Kind.UNBIND;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import workshop.common.Subscription;
import workshop.lab.Ledger;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.LongText;
import workshop.lab.answer.Prefetch;
import workshop.lab.journal.Event;
import workshop.pubsub.Checkout.Inbox;

/** One running subscriber of an answer, on a connection of its own. */
final class Instance {
    static final Duration LIMIT = Duration.ofSeconds(10);
    static final Duration ACK_LIMIT = Duration.ofSeconds(5);

    interface Answer {
        Subscription start(Life process, Channel channel, Consumer<String> handler) throws IOException;
    }

    final Life process;
    final Channel channel;
    /** The events for which its handler has returned. */
    final Inbox inbox = new Inbox();

    private final Sandbox lab;
    private final String name;
    private volatile Consumer<String> work = event -> {};
    private Subscription subscription;

    /** The name must be unique: it is how the journal knows the connection. */
    Instance(Sandbox lab, Life process, String name) throws Exception {
        this.lab = lab;
        this.process = process;
        this.name = name;
        channel = process.factory().newConnection(name).createChannel();
    }

    Instance start(Answer answer, String ifLocked) throws IOException {
        Consumer<String> handler = text -> {
            String event = LongText.brief(text);
            work.accept(event);
            inbox.accept(event);
        };
        Refusals.explained(() -> subscription = answer.start(process, channel, handler), ifLocked);
        assertThat(Wait.upTo(LIMIT, () -> !events(CONSUME).isEmpty()))
                .withFailMessage("%s has started, and consumes no queue. Pass the Subscription to basicConsume.", name)
                .isTrue();
        assertThat(subscription != null && Wait.upTo(LIMIT, () -> subscription.getConsumerTag() != null))
                .withFailMessage(
                        "Return the Subscription that you pass to basicConsume. The caller stops %s with it.", name)
                .isTrue();
        return this;
    }

    /** An empty event, a large one, and then a long run, well past its prefetch. The broker sends more only after acks. */
    void expectItToKeepGoing(String exchange) throws Exception {
        List<String> run = Ledger.ids("sample ", 110 + 2 * Math.min(prefetch(), 2_500));
        String last = run.get(run.size() - 1);
        lab.queues().publish(exchange, "", List.of(""));
        LongText.send(lab, exchange, "");
        lab.queues().publish(exchange, "", run);
        boolean isMoving = true;
        while (isMoving && !inbox.events().contains(last)) { // a slow answer may take as long as it needs
            int before = inbox.events().size();
            isMoving = Wait.upTo(
                    ACK_LIMIT,
                    () -> inbox.events().size() > before || inbox.events().contains(last));
        }
        int acked = events(ACK).size();
        assertThat(isMoving)
                .withFailMessage(
                        "%s handled %d events, and then no more, though %s was waiting. It acknowledges %s.%n"
                                + "It must go on reading and ack every event, or it stalls once its prefetch is used up.",
                        name, inbox.events().size(), last, acked == 0 ? "nothing" : acked + " of them")
                .isTrue();
        assertThat(inbox.events())
                .withFailMessage("%s skipped an event whose body is empty. Hand each body to the handler.", name)
                .contains("");
        assertThat(inbox.events())
                .withFailMessage(
                        "An event was a text of 1 MB, and the handler of %s did not get it whole, and read as UTF-8.",
                        name)
                .contains(LongText.NAME);
    }

    /** From now on its handler does this with each event. */
    void setWork(Consumer<String> work) {
        this.work = work;
    }

    /** As at a deployment. */
    void stop() throws IOException {
        lab.journal().fault(name + " is stopped");
        subscription.close();
        channel.getConnection().abort();
    }

    /** Closes only the subscription. What the answer does then would otherwise race with the end of the connection. */
    void expectItToLeaveItsQueueAlone() throws IOException {
        String queue = queue();
        Predicate<Event> tidying =
                UNBIND.or(DELETE).or(PURGE).and(event -> event.queue().equals(queue));
        int before = events(tidying).size();
        boolean actsAtTheEnd = subscription.ended().getNumberOfDependents() > ownActionsAtTheEnd();
        subscription.close();
        assertThat(actsAtTheEnd
                        && Wait.upTo(
                                Duration.ofSeconds(3), () -> events(tidying).size() > before))
                .withFailMessage(
                        "%s unbinds or deletes its queue when it stops, so no event waits for it while it is down.%n"
                                + "Leave the queue, its events and its binding as they are.",
                        name)
                .isFalse();
    }

    /** How many actions wait for the end of a Subscription to which no answer has added one. */
    private int ownActionsAtTheEnd() {
        CompletableFuture<Void> ended = new Subscription(channel, "no queue", (tag, delivery) -> {}).ended();
        int actions = ended.getNumberOfDependents();
        ended.complete(null);
        return actions;
    }

    boolean isRunning() {
        return channel.isOpen() && !process.hasCrashed();
    }

    /** Whether it has been given the event, and has neither settled it nor handed it back. */
    boolean holds(String event) {
        return isRunning()
                && events(DELIVER.of(event)).size()
                        > events(ACK.of(event).or(REJECT.of(event)).or(REQUEUE.of(event)))
                                .size();
    }

    String queue() {
        return events(CONSUME).get(0).queue();
    }

    /** The most events that its consumers can hold between them, or 0 if there is no limit. */
    int prefetch() {
        return Prefetch.of(events(PREFETCH.or(CONSUME)));
    }

    /** Those of its connection that match. */
    List<Event> events(Predicate<Event> wanted) {
        return lab.journal()
                .events(wanted.and(
                        event -> event.client() != null && event.client().name().equals(name)));
    }

    @Override
    public String toString() {
        return name;
    }
}
