package workshop.deadletter.parking;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.GetResponse;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.zip.CRC32;
import workshop.common.Text;

/** A message that was taken from a parking queue and is not acked yet. */
final class ParkedMessage {
    final long tag;
    /** How often it has been handed back to this queue, at most: a dead letter may bring a count from its last one. */
    final long returns;

    final AMQP.BasicProperties properties;
    final byte[] body;

    private final String parkingQueue;
    private final Map<String, Object> headers;

    ParkedMessage(String parkingQueue, GetResponse taken, String brokerVersion) {
        this.parkingQueue = parkingQueue;
        tag = taken.getEnvelope().getDeliveryTag();
        returns = returnsOf(taken, brokerVersion);

        Content content = new Content(taken.getProps(), taken.getBody()).unwrapped();
        headers = Copies.headersOf(content.properties());
        headers.remove("x-delivery-count"); // the queue adds these two to a delivery: they are no part of the message
        headers.remove("x-acquired-count");
        properties = content.properties()
                .builder()
                .headers(headers.isEmpty() ? null : headers)
                .build();
        body = content.body();
    }

    /** From RabbitMQ 4.3, a dead letter's old count goes on in its new queue, but its first delivery there hides it. */
    private static long returnsOf(GetResponse taken, String brokerVersion) {
        Map<String, Object> headers = Copies.headersOf(taken.getProps());
        boolean isNewDeadLetter =
                headers.containsKey("x-death") && !taken.getEnvelope().isRedeliver();
        if (isNewDeadLetter && !brokerVersion.matches("4\\.[0-2]\\..*")) {
            return Integer.MAX_VALUE;
        }
        return headers.get("x-delivery-count") instanceof Number count ? count.longValue() : 0;
    }

    /** The last queue where it failed, as the broker or our own copy recorded it. Never the parking queue itself. */
    Optional<String> origin() {
        List<Object> queues = new ArrayList<>();
        queues.add(headers.get("x-last-death-queue"));
        if (headers.get("x-death") instanceof List<?> deaths) { // the latest comes first
            deaths.forEach(death -> queues.add(death instanceof Map<?, ?> fields ? fields.get("queue") : null));
        }
        queues.add(headers.get(Copies.PARKED_FROM));
        return queues.stream()
                .filter(Objects::nonNull)
                .map(Object::toString) // text arrives as a LongString, so never cast it
                .filter(queue -> !queue.isEmpty() && !queue.equals(parkingQueue))
                .findFirst();
    }

    String reason() {
        Object reason = headers.getOrDefault("x-last-death-reason", headers.get(Copies.PARKED_REASON));
        return Copies.brief(Objects.toString(reason, "unknown"));
    }

    /** Its message id. If it has none, or one that is hard to type, a checksum of its body stands in. */
    String id() {
        String id = properties.getMessageId();
        if (id != null && id.matches("[!-~]([ -~]*[!-~])?")) {
            return id;
        }
        CRC32 checksum = new CRC32();
        checksum.update(body);
        return (id == null ? "no-id-" : "odd-id-") + HexFormat.of().toHexDigits((int) checksum.getValue());
    }

    boolean hasId(String id) {
        return id.equals(id()) || id.equals(properties.getMessageId());
    }

    /** The nearest copy, with these headers, that this user can publish. */
    Content copy(Map<String, Object> newHeaders, String user) {
        boolean own = user.equals(properties.getUserId()); // then the broker accepts it, so it stays where it is
        AMQP.BasicProperties original = own ? properties.builder().userId(null).build() : properties;
        AMQP.BasicProperties copy = Copies.properties(original, newHeaders);
        return new Content(own ? copy.builder().userId(user).build() : copy, body).withShortTexts();
    }

    /** How {@link #copy} differs from this message, if it does. */
    Optional<String> changesInCopy(String user) {
        List<String> changes = new ArrayList<>();
        if (Copies.hasUnreadableText(properties)) {
            changes.add("the bytes that are not UTF-8 in its id or another property become U+FFFD, as many as fit");
        }
        if (properties.getUserId() != null && !properties.getUserId().equals(user)) {
            changes.add("its user-id moves to the header original-user-id");
        }
        if (properties.getExpiration() != null) {
            changes.add("its expiration moves to the header original-expiration");
        }
        if (headers.containsKey("CC")) {
            changes.add("its header CC becomes original-CC");
        }
        return changes.isEmpty() ? Optional.empty() : Optional.of(String.join(", and ", changes));
    }

    String text() {
        return Copies.brief(Text.show(body));
    }
}
