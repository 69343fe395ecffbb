package workshop.view.scene;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the page shows for one event, or for a group of them. Its script declares the same fields in {@code types.js}.
 *
 * @param event the number of the journal's event, or 0
 * @param kind the event's kind in lower case, or: repair, group, story, expiry, report, quiet
 * @param life the same for all steps about one message, or 0
 * @param outcomes what RabbitMQ did as a result. It is inferred, since the wire does not show it.
 * @param gone whether a message was dropped here
 */
public record Step(
        long number,
        long event,
        String kind,
        String text,
        long life,
        @Nullable Contents message,
        List<Arrow> arrows,
        List<Reason> reasons,
        List<String> outcomes,
        boolean gone,
        Changes changes) {

    /**
     * A move from one box to another. Those with the same {@code stage} happen together.
     *
     * @param word such as "published" or "acked"
     * @param lost whether it never arrived
     */
    public record Arrow(String from, String to, String word, int stage, boolean lost) {}

    /** Why a message did or did not get to the queue with that id. */
    public record Reason(String queue, boolean reached, String why) {}

    /** Boxes and routes by their ids, each as it is now, or null if it is gone. */
    public record Changes(Map<String, @Nullable Box> boxes, Map<String, @Nullable Route> routes) {}
}
