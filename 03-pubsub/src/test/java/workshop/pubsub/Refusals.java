package workshop.pubsub;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;

/** Puts the broker's refusals of an answer into plain words. */
final class Refusals {
    interface Step {
        void run() throws IOException;
    }

    private Refusals() {}

    /** {@code ifLocked} is the advice to give if the step asks for another connection's exclusive queue. */
    static void explained(Step step, String ifLocked) throws IOException {
        try {
            step.run();
        } catch (UnsupportedOperationException e) {
            throw new AssertionError(
                    e.getStackTrace()[0].getMethodName() + " is not written yet. Its comment says what must hold.", e);
        } catch (IOException e) {
            if (e.getCause() instanceof ShutdownSignalException signal) {
                throw new AssertionError(explain(replyText(signal), ifLocked), e);
            }
            throw e;
        }
    }

    private static String explain(String refusal, String ifLocked) {
        if (refusal.contains("transient_nonexcl_queues")) {
            return "RabbitMQ refused a queue that is neither durable nor exclusive: that kind is deprecated.\n"
                    + "A queue that outlives its connection must be durable.";
        } else if (refusal.startsWith("RESOURCE_LOCKED")) {
            return "RabbitMQ refused a second connection the use of an exclusive queue.\n" + ifLocked;
        } else if (refusal.startsWith("NOT_FOUND - no exchange")) {
            return "RabbitMQ refused: " + refusal
                    + "\nA subscriber may be the first to start, so it declares the exchange.";
        }
        return "RabbitMQ refused: " + refusal;
    }

    private static String replyText(ShutdownSignalException signal) {
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
            return close.getReplyText();
        }
        return signal.getReason() instanceof AMQP.Connection.Close close ? close.getReplyText() : signal.toString();
    }
}
