package workshop.view.scene;

/**
 * A line between two boxes, which are given by their ids.
 *
 * @param kind publish, binding, default, alternate, dead-letter or consume
 * @param label a binding's key, or the empty text
 */
public record Route(String kind, String from, String to, String label) {
    String id() {
        return String.join("\n", kind, from, to, label);
    }
}
