package workshop.audit.report;

import java.util.Locale;

/** The kinds of harm that the audit can show. */
public enum Rule {
    NO_CONFIRMS("Turn publisher confirms on, and call a message sent only after its confirm.", "05-durability-qos"),
    UNCONFIRMED("Wait for every confirm. If one does not come, send that message again or fail.", "05-durability-qos"),
    IGNORED_NACK("Treat a nack as not sent: send that message again later, or fail.", "05-durability-qos"),
    FALSE_COMMIT(
            "Use confirms: RabbitMQ commits a transaction even when a full quorum queue refuses its message.",
            "05-durability-qos"),
    UNROUTABLE(
            "Publish with mandatory and handle the return, or give the exchange an alternate exchange.",
            "04-routing-topic"),
    IGNORED_RETURN("Treat a returned message as not sent, although RabbitMQ also confirms it.", "04-routing-topic"),
    TRANSIENT_QUEUE("Declare the queue durable.", "05-durability-qos"),
    TRANSIENT_MESSAGE("Publish with delivery mode 2 (persistent), or use a quorum queue.", "05-durability-qos"),
    AUTO_ACK("Turn autoAck off, and ack each message after its work.", "02-work-queues"),
    ACK_BEFORE_PUBLISH("Ack a message only after RabbitMQ has confirmed what you publish for it.", "06-dlx-delay"),
    ACK_BEFORE_WORK("Ack a message only after its work is done and saved.", "02-work-queues"),
    DONE_TWICE(
            "Save each message's id in the same step as its effect, and skip an id that is saved already.",
            "07-idempotency"),
    NO_RECOVERY("When the connection is lost, connect and consume again, or exit with an error.", "08-cluster"),
    IGNORED_CANCEL(
            "When RabbitMQ cancels the consumer, declare the queue and consume again, or exit with an error.",
            "01-simple"),
    STOPPED_BY_MESSAGE(
            "Catch what the handler throws, and reject that message to a dead-letter queue.", "02-work-queues"),
    POISON_LOOP("Limit the attempts, and then park the message: do not hand it back for ever.", "06-dlx-delay");

    private final String fix;
    private final String lesson;

    Rule(String fix, String lesson) {
        this.fix = fix;
        this.lesson = lesson;
    }

    public String fix() {
        return fix;
    }

    public String lesson() {
        return lesson + "/README.md";
    }

    /** The name for {@code --allow}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
