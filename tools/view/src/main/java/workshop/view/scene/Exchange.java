package workshop.view.scene;

import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** An exchange, with the bindings that start at it. */
final class Exchange implements Box.Source {
    final String vhost;
    final String name;
    final String type;
    final Settings settings;
    final Set<Binding> bindings = new LinkedHashSet<>();
    private final String id;

    Exchange(String vhost, String name, String type, Settings settings) {
        this.vhost = vhost;
        this.name = name;
        this.type = type;
        this.settings = settings;
        id = Box.id("exchange", vhost, name);
    }

    String title() {
        return name.isEmpty() ? "the default exchange" : name;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public Box box() {
        return new Box("exchange", vhost, name, name.isEmpty() ? "by queue name" : type, "", Map.of());
    }
}
