package workshop.view.scene;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Collects what has changed in the picture since the last step. */
final class Picture {
    private final Set<Route> routes = new HashSet<>();
    private final Map<String, Box.@Nullable Source> changedBoxes = new LinkedHashMap<>();
    private final Map<String, @Nullable Route> changedRoutes = new LinkedHashMap<>();

    void changed(Box.Source source) {
        changedBoxes.put(source.id(), source);
    }

    /** With every route that starts or ends there. */
    void remove(String id) {
        changedBoxes.put(id, null);
        disconnect(route -> route.from().equals(id) || route.to().equals(id));
    }

    void connect(Route route) {
        if (routes.add(route)) {
            changedRoutes.put(route.id(), route);
        }
    }

    void disconnect(Predicate<Route> which) {
        for (Route route : List.copyOf(routes)) {
            if (which.test(route)) {
                routes.remove(route);
                changedRoutes.put(route.id(), null);
            }
        }
    }

    boolean hasChanges() {
        return !changedBoxes.isEmpty() || !changedRoutes.isEmpty();
    }

    Step.Changes takeChanges() {
        Map<String, @Nullable Box> boxes = new LinkedHashMap<>();
        changedBoxes.forEach((id, source) -> boxes.put(id, source == null ? null : source.box()));
        Step.Changes changes = new Step.Changes(boxes, new LinkedHashMap<>(changedRoutes));
        changedBoxes.clear();
        changedRoutes.clear();
        return changes;
    }
}
