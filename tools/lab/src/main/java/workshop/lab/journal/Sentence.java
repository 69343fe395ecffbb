package workshop.lab.journal;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Method;
import org.jspecify.annotations.Nullable;

/** An event in plain words. */
final class Sentence {
    private static final int NAME_LENGTH = 48;

    private Sentence() {}

    static String of(Event event, String client, String messageName) {
        String line = what(event, client, quoted(event, messageName))
                + (event.isInferred() ? " (inferred)" : "")
                + (event.isSwallowed() ? " (lost on the network)" : "");
        return line.replaceAll("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]", "?"); // a body must not steer the terminal
    }

    private static String what(Event event, String client, String message) {
        String sender = event.isFromClient() ? client : "RabbitMQ";
        Method method = event.method();
        return switch (event.kind()) {
            case CONNECT -> client + " connects";
            case OPEN_CHANNEL -> client + " opens channel " + event.channel();
            case DECLARE_EXCHANGE, DECLARE_QUEUE, BIND, UNBIND, DELETE, PURGE, PREFETCH -> client + " " + setUp(event);
            case CONFIRM_MODE -> client + " turns confirms on";
            case TRANSACTION_MODE -> client + " turns transactions on";
            case COMMIT -> client + " commits";
            case ROLLBACK -> client + " rolls back";
            case CONSUME -> client + " consumes from " + event.queue();
            case GET -> client + " asks " + event.queue() + " for a message";
            case PUBLISH -> client + " publishes " + message + destination(event.message());
            case CONFIRM -> "RabbitMQ confirms " + message;
            case NACK -> "RabbitMQ refuses " + message + " with a nack";
            case RETURN -> "RabbitMQ returns " + message + ": no queue takes it";
            case DELIVER ->
                event.queue() + " delivers " + message + " to " + client + (event.isRedelivery() ? " again" : "");
            case ACK ->
                event.isInferred()
                        ? "RabbitMQ forgets " + message + ", because autoAck is on"
                        : client + " acks " + message
                                + (method instanceof AMQP.Basic.Ack ack && ack.getMultiple() ? ", with multiple" : "");
            case REJECT -> client + " rejects " + message + (event.isRequeue() ? ", with" : ", without") + " requeue";
            case REQUEUE -> "RabbitMQ takes " + message + " back";
            case CANCEL -> sender + " cancels the consumer of " + event.queue();
            case BLOCKED -> "RabbitMQ blocks " + client + " because of an alarm";
            case UNBLOCKED -> "RabbitMQ unblocks " + client;
            case CLOSE_CHANNEL -> sender + " closes channel " + event.channel() + reason(method);
            case CLOSE ->
                method == null
                        ? client + " is disconnected"
                        : event.isFromClient() ? client + " closes" : "RabbitMQ closes " + client + reason(method);
            case UNDECODED -> client + " is not decoded: " + event.text();
            case FAULT, NOTE -> event.text();
        };
    }

    private static String setUp(Event event) {
        Method method = event.method();
        if (method instanceof AMQP.Queue.Declare declare) {
            return (declare.getPassive() ? "looks at" : "declares") + " the queue " + event.queue();
        } else if (method instanceof AMQP.Exchange.Declare declare) {
            return (declare.getPassive() ? "looks at the" : "declares the " + declare.getType()) + " exchange "
                    + declare.getExchange();
        } else if (method instanceof AMQP.Queue.Bind bind) {
            return "binds " + event.queue() + " to " + bind.getExchange() + key(bind.getRoutingKey());
        } else if (method instanceof AMQP.Exchange.Bind bind) {
            return "binds " + bind.getDestination() + " to " + bind.getSource() + key(bind.getRoutingKey());
        } else if (method instanceof AMQP.Queue.Unbind unbind) {
            return "unbinds " + event.queue() + " from " + unbind.getExchange() + key(unbind.getRoutingKey());
        } else if (method instanceof AMQP.Exchange.Unbind unbind) {
            return "unbinds " + unbind.getDestination() + " from " + unbind.getSource() + key(unbind.getRoutingKey());
        } else if (method instanceof AMQP.Exchange.Delete delete) {
            return "deletes the exchange " + delete.getExchange();
        } else if (method instanceof AMQP.Basic.Qos qos) {
            return "sets the prefetch to " + qos.getPrefetchCount();
        }
        return (event.kind() == Kind.PURGE ? "empties" : "deletes") + " the queue " + event.queue();
    }

    private static String quoted(Event event, String name) {
        if (event.message() == null) {
            return event.count() == 0 ? "a tag that is not open" : event.count() + " more messages";
        }
        return '"' + (name.length() > NAME_LENGTH ? name.substring(0, NAME_LENGTH) + "..." : name) + '"';
    }

    private static String destination(@Nullable Message message) {
        if (message == null) {
            return "";
        }
        return " to "
                + (message.exchange().isEmpty()
                        ? message.routingKey()
                        : message.exchange() + key(message.routingKey()));
    }

    private static String key(String routingKey) {
        return routingKey.isEmpty() ? "" : " with the key " + routingKey;
    }

    private static String reason(@Nullable Method method) {
        if (method instanceof AMQP.Channel.Close close && close.getReplyCode() > AMQP.REPLY_SUCCESS) {
            return ": " + close.getReplyText();
        }
        return method instanceof AMQP.Connection.Close close ? ": " + close.getReplyText() : "";
    }
}
