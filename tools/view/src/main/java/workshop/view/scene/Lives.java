package workshop.view.scene;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import workshop.lab.journal.Message;

/** Recognises a message when it shows up again. The wire gives it no number, so this goes by its id and its body. */
final class Lives {
    private static final int REMEMBERED = 20_000;

    /** What stays the same on a message's way through queues. */
    record Fingerprint(int checksum, long size, @Nullable String id) {
        static Fingerprint of(Message message) {
            return new Fingerprint(
                    message.checksum(), message.size(), message.properties().getMessageId());
        }
    }

    /** One message, with its resends and its copies in every queue. */
    static final class Life {
        final long number;
        final Fingerprint fingerprint;
        final String name;
        /** How many of its deliveries consumers hold. */
        int held;
        /** Whether it was last counted as gone before any queue had it. A resend makes up for that. */
        boolean lostOnTheWay;
        /** Whether the last attempt to publish it was refused or came back. */
        boolean refused;

        @Nullable
        Object awaitsConfirmOn;

        private Life(long number, String name, Message message) {
            this.number = number;
            fingerprint = Fingerprint.of(message);
            this.name = name;
        }

        /** Whether to publish it on that channel is another attempt, and not a further message. */
        boolean wouldBeResentOn(Object channel) {
            return fingerprint.id() != null
                    && (lostOnTheWay || refused || (awaitsConfirmOn != null && !awaitsConfirmOn.equals(channel)));
        }
    }

    private final Map<Fingerprint, Life> newest = new LinkedHashMap<>();
    /** Messages that look alike are numbered. */
    private final Map<String, Integer> uses = new HashMap<>();

    private long count;

    /** A resend continues a life. So does the copy that a consumer publishes of what it holds, as for a retry. */
    Life published(Message message, Object channel) {
        Life known = newest.get(Fingerprint.of(message));
        boolean continued =
                known != null && (known.wouldBeResentOn(channel) || (known.held > 0 && known.fingerprint.id() != null));
        return known != null && continued ? known : begin(message);
    }

    Life seen(Message message) {
        Life known = newest.get(Fingerprint.of(message));
        return known == null ? begin(message) : known;
    }

    /** The newest with that id or text, for a test's notes. */
    @Nullable
    Life named(String idOrText) {
        byte[] text = idOrText.getBytes(UTF_8);
        int checksum = Message.checksumOf(text);
        return newest.values().stream()
                .filter(life -> idOrText.equals(life.fingerprint.id())
                        || (text.length > 0 && life.fingerprint.checksum() == checksum))
                .reduce((older, newer) -> newer)
                .orElse(null);
    }

    private Life begin(Message message) {
        if (uses.size() > REMEMBERED) {
            uses.clear();
        }
        String name = Contents.nameOf(message);
        int use = uses.merge(name, 1, Integer::sum);
        Life life = new Life(++count, use == 1 ? name : name + " #" + use, message);
        newest.remove(life.fingerprint);
        newest.put(life.fingerprint, life);
        if (newest.size() > REMEMBERED) {
            newest.remove(newest.keySet().iterator().next());
        }
        return life;
    }
}
