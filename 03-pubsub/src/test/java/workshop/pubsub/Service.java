package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.ACK;
import static workshop.pubsub.Instance.ACK_LIMIT;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import workshop.lab.Ledger;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.pubsub.Checkout.Inbox;

/** A service or a screen that an answer runs, with every instance that it has had. */
final class Service {
    /** Text that a careless answer would change. Two customers can cause the same event, so it is sent twice. */
    static final String SAMPLE = "sample of Crème brûlée, 绿茶 ";

    private static final List<String> SAMPLES = List.of(SAMPLE, SAMPLE, "sample with\r\n\ttwo lines\n");

    private final Sandbox lab;
    private final String name;
    private final Instance.Answer answer;
    private final String ifLocked;
    private final List<Instance> instances = new ArrayList<>();

    Service(Sandbox lab, String name, Instance.Answer answer) {
        this(lab, name, answer, "A queue that instances share, or that one comes back to, cannot be exclusive.");
    }

    /** With the advice to give if the answer asks for another connection's exclusive queue. */
    Service(Sandbox lab, String name, Instance.Answer answer, String ifLocked) {
        this.lab = lab;
        this.name = name;
        this.answer = answer;
        this.ifLocked = ifLocked;
    }

    /** As in a new process, with nothing in the answer's static fields. */
    Instance start() throws Exception {
        return startIn(new Life(lab));
    }

    Instance startIn(Life process) throws Exception {
        return prepare(process).start(answer, ifLocked);
    }

    /** A new process whose handler does this work from its first event on. */
    Instance startWith(Consumer<String> work) throws Exception {
        return startWith(new Life(lab), work);
    }

    Instance startWith(Life process, Consumer<String> work) throws Exception {
        Instance instance = prepare(process);
        instance.setWork(work);
        return instance.start(answer, ifLocked);
    }

    /** Returns once a temporary queue has gone too: see {@link Checkout#awaitNoDashboardQueue}. */
    void stop() throws IOException {
        List<Instance> stopping = running();
        for (Instance instance : stopping) {
            instance.stop();
        }
        for (Instance instance : stopping) {
            if (QueueRules.goesWithItsConsumers(lab, instance)) {
                Wait.upTo(Instance.LIMIT, () -> isDeleted(instance.queue()));
            }
        }
    }

    Instance latest() {
        return instances.get(instances.size() - 1);
    }

    /** For a service with one instance: it gets events as they were sent, and acks them. */
    void expectItToWork(Checkout checkout, String exchange) throws Exception {
        Instance instance = latest();
        QueueRules.expectBound(lab, instance, exchange);
        for (String sample : SAMPLES) {
            checkout.announce(sample);
        }

        Wait.upTo(
                Instance.LIMIT,
                () -> !instance.inbox.events().isEmpty()
                        || !instance.events(ACK).isEmpty()
                        || !instance.isRunning());
        boolean acked =
                Wait.upTo(ACK_LIMIT, () -> instance.events(ACK).size() >= SAMPLES.size() || !instance.isRunning());
        assertThat(acked || instance.inbox.events().isEmpty())
                .withFailMessage(
                        "%s has handled an event, and %d seconds later has not acked it.%n"
                                + "Such events use up the prefetch, and come again after a restart.",
                        name, ACK_LIMIT.toSeconds())
                .isTrue();
        Wait.upTo(ACK_LIMIT, () -> instance.inbox.events().size() >= SAMPLES.size() || !instance.isRunning());
        assertThat(instance.inbox.events())
                .withFailMessage(
                        "The checkout announced %s,%nand the handler of %s got %s.%n"
                                + "Hand each body to the handler once, unchanged, and read it as UTF-8.",
                        oneLine(SAMPLES), name, oneLine(instance.inbox.events()))
                .isEqualTo(SAMPLES);
        instance.expectItToKeepGoing(exchange);
    }

    /** Waits until it has had all that it will get, and says what that was. */
    Ledger catchUp(Checkout checkout) throws Exception {
        assertThat(checkout.catchUp(inboxes(running())))
                .withFailMessage(
                        "An instance of %s gets nothing new.%n"
                                + "Each must consume a queue that is bound to the exchange, get its share, and ack it.",
                        name)
                .isTrue();
        return checkout.ledger(inboxes(instances));
    }

    boolean hasHandledAll(Checkout checkout) {
        return checkout.ledger(inboxes(instances)).lost().isEmpty();
    }

    void expectEachEventOnce(Checkout checkout, String whyLost, String whyRepeated) throws Exception {
        Ledger ledger = catchUp(checkout);
        assertThat(ledger.lost())
                .withFailMessage("%s: %s%n%s", name, ledger.report(), whyLost)
                .isEmpty();
        assertThat(ledger.isExact())
                .withFailMessage("%s: %s%n%s", name, ledger.report(), whyRepeated)
                .isTrue();
    }

    private Instance prepare(Life process) throws Exception {
        Instance instance =
                new Instance(lab, process, instances.isEmpty() ? name : name + " #" + (instances.size() + 1));
        instances.add(instance);
        return instance;
    }

    private boolean isDeleted(String queue) {
        Throwable refusal = catchThrowable(() -> lab.queues().ready(queue));
        return refusal != null && String.valueOf(refusal.getCause()).contains("NOT_FOUND");
    }

    private List<Instance> running() {
        return instances.stream().filter(Instance::isRunning).toList();
    }

    private static String oneLine(List<String> events) {
        return events.toString().replace("\r", "\\r").replace("\n", "\\n");
    }

    private static Inbox[] inboxes(List<Instance> instances) {
        return instances.stream().map(instance -> instance.inbox).toArray(Inbox[]::new);
    }
}
