package workshop.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.http.client.domain.PolicyInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import workshop.lab.journal.Kind;

/** A test's own access to the queues of its {@link Sandbox}. It passes no link, so the journal shows none of it. */
public final class Queues {
    private final Sandbox lab;
    private @Nullable Channel channel;

    Queues(Sandbox lab) {
        this.lab = lab;
    }

    /** Publishes persistent text messages, each with its text as its id, and waits for the confirms. */
    public synchronized void publish(String exchange, String routingKey, List<String> texts)
            throws IOException, InterruptedException, TimeoutException {
        Channel open = channel();
        for (String text : texts) {
            var properties = new AMQP.BasicProperties.Builder()
                    .deliveryMode(2)
                    .messageId(text)
                    .build();
            open.basicPublish(exchange, routingKey, properties, text.getBytes(UTF_8));
        }
        open.waitForConfirmsOrDie(30_000);
    }

    /** How many messages wait in a queue right now, not counting unacknowledged ones. */
    public synchronized int ready(String queue) throws IOException, TimeoutException {
        return channel().queueDeclarePassive(queue).getMessageCount();
    }

    public synchronized int consumers(String queue) throws IOException, TimeoutException {
        return channel().queueDeclarePassive(queue).getConsumerCount();
    }

    /** A quorum queue cancels its consumers a moment before it is gone. This holds the cancel back until it is. */
    public synchronized void deleteBeforeTheCancelPasses(String queue, Link link) throws IOException, TimeoutException {
        CompletableFuture<Boolean> gone = new CompletableFuture<>();
        link.before(Kind.CANCEL, gone::join);
        try {
            channel().queueDelete(queue);
        } finally {
            gone.complete(true);
        }
    }

    /** Takes every waiting message out of a queue. One round trip each, so not for big backlogs. */
    public synchronized List<GetResponse> drain(String queue) throws IOException, TimeoutException {
        List<GetResponse> messages = new ArrayList<>();
        for (GetResponse next; (next = channel().basicGet(queue, /* autoAck= */ true)) != null; ) {
            messages.add(next);
        }
        return messages;
    }

    public List<String> drainTexts(String queue) throws IOException, TimeoutException {
        return drain(queue).stream()
                .map(message -> new String(message.getBody(), UTF_8))
                .toList();
    }

    /** Sets a policy on the queues whose names match the pattern. */
    public void policy(String name, String pattern, Map<String, Object> definition) {
        lab.management()
                .declarePolicy(lab.vhost(), name, new PolicyInfo(pattern, /* priority= */ 1, "queues", definition));
    }

    /** A channel in confirm mode, for all else that a test sets up. It is opened again after any fault. */
    public synchronized Channel channel() throws IOException, TimeoutException {
        if (channel == null || !channel.isOpen()) {
            channel = lab.factory(lab.unbrokenPort(lab.runningNode()))
                    .newConnection("sandbox")
                    .createChannel();
            channel.confirmSelect();
        }
        return channel;
    }
}
