package workshop.lab.journal;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Method;
import org.jspecify.annotations.Nullable;

/** One entry of the journal. This package fills it in; it does not change once it is recorded. */
public final class Event {
    private final Kind kind;
    long number;
    long nanos;
    boolean swallowed;
    boolean fromClient;
    int channel;
    String queue = "";
    String text = "";
    String subject = "";
    String server = "";

    @Nullable
    ServerChange serverChange;

    @Nullable
    Client client;

    @Nullable
    Method method;

    @Nullable
    Message message;

    Unsettled.@Nullable Run settles;

    Event(Kind kind) {
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    /** Its place in the journal, from 1. */
    public long number() {
        return number;
    }

    /** The time since the journal began. */
    public long nanos() {
        return nanos;
    }

    /** Whether the link dropped it, so that the other side never got it. */
    public boolean isSwallowed() {
        return swallowed;
    }

    /** Whether it follows from how RabbitMQ works, and was not itself seen. */
    public boolean isInferred() {
        return method == null && settles != null;
    }

    public boolean isFromClient() {
        return fromClient;
    }

    /** Null for a fault or a note. */
    public @Nullable Client client() {
        return client;
    }

    public int channel() {
        return channel;
    }

    /** The method as it was sent, with all its arguments. None that holds a password is ever kept. */
    public @Nullable Method method() {
        return method;
    }

    /** The queue that it concerns, by its real name, or the empty text. */
    public String queue() {
        Event answered = answers();
        return answered == null ? queue : answered.queue;
    }

    /** The publish that a confirm or nack answers, or the delivery that an ack, reject or requeue settles. */
    public @Nullable Event answers() {
        return settles == null ? null : settles.event();
    }

    public @Nullable Message message() {
        Event answered = answers();
        return answered == null ? message : answered.message;
    }

    /**
     * How many messages it stands for. Nearly always 1, since an ack with {@code multiple} makes an event for each
     * message. More for messages past {@link Unsettled#DETAILS_KEPT}, and 0 for an ack of a tag that is not open.
     */
    public long count() {
        return settles == null ? 1 : settles.count();
    }

    /** The words of a fault or a note, or why a connection is not decoded. */
    public String text() {
        return text;
    }

    /** The id or text of the message that a note is about, or the empty text. */
    public String subject() {
        return subject;
    }

    /** The name of the server that a fault struck, or the empty text. */
    public String server() {
        return server;
    }

    public @Nullable ServerChange serverChange() {
        return serverChange;
    }

    /** Whether it concerns the message with that id or text. */
    public boolean isAbout(String name) {
        Message its = message();
        return its == null
                ? !subject.isEmpty() && subject.equals(name)
                : its.name().equals(name) || its.text().equals(name);
    }

    public boolean isRedelivery() {
        return (method instanceof AMQP.Basic.Deliver deliver && deliver.getRedelivered())
                || (method instanceof AMQP.Basic.GetOk got && got.getRedelivered());
    }

    /** Whether it is a reject that hands the message back to its queue. */
    public boolean isRequeue() {
        return (method instanceof AMQP.Basic.Reject reject && reject.getRequeue())
                || (method instanceof AMQP.Basic.Nack nack && fromClient && nack.getRequeue());
    }

    /** Whether it hands a delivery back in a way that its broker does not count toward a delivery limit. */
    public boolean isUncountedRequeue() {
        return isRequeue() && method instanceof AMQP.Basic.Nack && client != null && !client.countsNacks();
    }

    /** One line of plain words, which call its client and its message by the given names. */
    public String describe(String clientName, String messageName) {
        return Sentence.of(this, clientName, messageName);
    }

    @Override
    public String toString() {
        Message its = message();
        return describe(client == null ? "" : client.name(), its == null ? "" : its.name());
    }
}
