package workshop.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Require.refuse;
import static workshop.lab.journal.Kind.BIND;
import static workshop.lab.journal.Kind.UNBIND;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.List;
import workshop.lab.Sandbox;
import workshop.lab.answer.Lasting;
import workshop.lab.journal.Event;

/** Holds an answer's queues and exchanges to what lesson 03 taught: they stay, and so do their messages. */
final class Declarations {

    private Declarations() {}

    interface Setup {
        void run(Channel channel) throws Exception;
    }

    /** Runs the answer's setup on the channel, and fails if RabbitMQ refuses it or if something would not last. */
    static void run(Sandbox lab, Channel channel, Setup setup) throws Exception {
        try {
            setup.run(channel);
            channel.exchangeDeclarePassive("amq.topic"); // a round trip, for an answer that does not wait for replies
        } catch (IOException | ShutdownSignalException e) {
            if (channel.isOpen()) {
                throw e;
            }
            throw new AssertionError(whyClosed(channel.getCloseReason()), e);
        }
        expectNoRemovals(lab.journal().events());
        Lasting.requireOfAll(lab.journal().events());
        for (Event event : lab.journal().events()) {
            if (event.method() instanceof AMQP.Queue.Declare queue && queue.getArguments() != null) {
                refuse(
                        queue.getArguments().get("x-delivery-limit") instanceof Number limit && limit.intValue() >= 0,
                        "%s has a delivery limit, so a few crashes of a consumer take a message out.",
                        event.queue());
            }
        }
    }

    /** To unbind a pattern that is wrong does no harm. To unbind one and bind it again leaves a gap. */
    private static void expectNoRemovals(List<Event> events) {
        Lasting.requireNothingRemoved(events);
        List<String> bound =
                events.stream().filter(BIND).map(Declarations::binding).toList();
        for (Event event : events) {
            assertThat(UNBIND.test(event) && bound.contains(binding(event)))
                    .withFailMessage(
                            "At its start, %s.%nThat loses the messages that come at that moment. "
                                    + "Remove nothing: to declare what already exists does no harm.",
                            event)
                    .isFalse();
        }
    }

    private static String binding(Event event) {
        if (event.method() instanceof AMQP.Queue.Bind bind) {
            return List.of(event.queue(), bind.getExchange(), bind.getRoutingKey())
                    .toString();
        }
        return event.method() instanceof AMQP.Queue.Unbind unbind
                ? List.of(event.queue(), unbind.getExchange(), unbind.getRoutingKey())
                        .toString()
                : "between two exchanges";
    }

    private static String whyClosed(ShutdownSignalException signal) {
        if (signal.isInitiatedByApplication()) {
            return "The answer closed the channel that it was given. Its caller still needs it.";
        }
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
            return "RabbitMQ refused: " + close.getReplyText()
                    + "\nDeclare each queue and exchange before you bind it, and with the same settings at every call.";
        }
        return signal.toString().contains("transient_nonexcl_queues")
                ? "RabbitMQ refused a queue that is neither durable nor exclusive. These queues must be durable."
                : "RabbitMQ refused: " + signal.getMessage();
    }
}
