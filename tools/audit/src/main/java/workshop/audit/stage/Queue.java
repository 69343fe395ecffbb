package workshop.audit.stage;

import com.rabbitmq.client.AMQP;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A queue as it was declared.
 *
 * @param standIn whether the audit made it up, because the program expects it to exist
 */
public record Queue(
        String name,
        boolean durable,
        boolean exclusive,
        boolean autoDelete,
        Map<String, Object> arguments,
        boolean standIn) {

    static Queue of(String name, AMQP.Queue.Declare declare) {
        return new Queue(
                name,
                declare.getDurable(),
                declare.getExclusive(),
                declare.getAutoDelete(),
                Objects.requireNonNullElse(declare.getArguments(), Map.of()),
                /* standIn= */ false);
    }

    public static Queue standIn(String name) {
        return new Queue(
                name,
                /* durable= */ true,
                /* exclusive= */ false,
                /* autoDelete= */ false,
                Map.of(),
                /* standIn= */ true);
    }

    public String type() {
        return arguments.getOrDefault("x-queue-type", "classic").toString();
    }

    public boolean isClassic() {
        return type().equals("classic");
    }

    public boolean isStream() {
        return type().equals("stream");
    }

    /** It ends with its consumer, and its messages are meant to end with it. */
    public boolean isTemporary() {
        return exclusive || autoDelete;
    }

    /** It is meant to keep each message until a consumer has dealt with it. */
    public boolean holdsWork() {
        return !isTemporary() && !isStream();
    }

    public boolean deadLetters() {
        return arguments.containsKey("x-dead-letter-exchange");
    }

    /** Whether its own arguments let messages go, by age or by number. */
    public boolean dropsByItself() {
        boolean limited = Stream.of("x-max-length", "x-max-length-bytes").anyMatch(arguments::containsKey);
        return Stream.of("x-message-ttl", "x-expires").anyMatch(arguments::containsKey)
                || (limited && !String.valueOf(arguments.get("x-overflow")).startsWith("reject-publish"));
    }

    /** Whether RabbitMQ ends the redeliveries of a message at some point. */
    public boolean limitsDeliveries() {
        return type().equals("quorum")
                && !(arguments.get("x-delivery-limit") instanceof Number limit && limit.longValue() < 0);
    }
}
