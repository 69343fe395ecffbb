package workshop.view.scene;

import java.util.Map;
import java.util.Set;
import workshop.lab.journal.Message;
import workshop.view.scene.Lives.Life;

/**
 * A message on its way to one queue, or in it.
 *
 * @param timeToLive its own, in milliseconds, or -1
 * @param arrived when it got into its queue, in the journal's nanoseconds
 * @param returns how many of its returns to the queue count toward a delivery limit
 * @param passedThrough the queues that it has left unread, one after the other. RabbitMQ drops it if it comes round.
 */
record Copy(
        Life life,
        String routingKey,
        Map<String, Object> headers,
        boolean persistent,
        long timeToLive,
        long arrived,
        int returns,
        Set<String> passedThrough) {

    static Copy of(Life life, Message message, long nanos) {
        String expiration = message.properties().getExpiration();
        long timeToLive = expiration != null && expiration.matches("\\d{1,12}") ? Long.parseLong(expiration) : -1;
        return new Copy(
                life, message.routingKey(), headers(message), message.isPersistent(), timeToLive, nanos, 0, Set.of());
    }

    static Map<String, Object> headers(Message message) {
        Map<String, Object> headers = message.properties().getHeaders();
        return headers == null ? Map.of() : headers;
    }

    Copy returned() {
        return new Copy(life, routingKey, headers, persistent, timeToLive, arrived, returns + 1, Set.of());
    }

    /** RabbitMQ takes a dead letter's expiration away. */
    Copy deadLettered(String key, long nanos, Set<String> passed) {
        return new Copy(life, key, headers, persistent, -1, nanos, 0, passed);
    }
}
