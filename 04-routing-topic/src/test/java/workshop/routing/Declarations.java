package workshop.routing;

import static workshop.lab.Require.refuse;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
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
        Lasting.requireNothingRemoved(lab.journal().events());
        Lasting.requireOfAll(lab.journal().events());
        for (Event event : lab.journal().events()) {
            if (event.method() instanceof AMQP.Queue.Declare queue && queue.getArguments() != null) {
                refuse(
                        queue.getArguments().get("x-delivery-limit") instanceof Number limit && limit.intValue() >= 0,
                        "%s has a delivery limit, so a few crashes of a consumer take a message out.",
                        event.queue());
                Lasting.queue(event.queue(), queue).requireSurvivesManyLooks();
            }
        }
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
