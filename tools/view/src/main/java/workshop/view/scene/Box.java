package workshop.view.scene;

import java.util.Map;

/**
 * One thing in the picture, as it is at one moment.
 *
 * @param kind producer, exchange, queue, consumer, node, or counts for the running totals
 * @param note a few words below the name, such as an exchange's type
 * @param trouble such as "disconnected" or "frozen", or the empty text
 */
public record Box(String kind, String vhost, String name, String note, String trouble, Map<String, Long> numbers) {
    /** What has a box, and may look different after each event. */
    interface Source {
        String id();

        Box box();
    }

    /** The lengths keep two ids apart, whatever their names hold. */
    static String id(String kind, String vhost, String name) {
        return kind + ":" + vhost.length() + ":" + vhost + ":" + name;
    }
}
