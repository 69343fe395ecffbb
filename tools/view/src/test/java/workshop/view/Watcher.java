package workshop.view;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import workshop.lab.Sandbox;
import workshop.lab.journal.Journal;
import workshop.lab.server.Node;
import workshop.view.scene.Box;
import workshop.view.scene.History;
import workshop.view.scene.Scene;
import workshop.view.scene.Step;
import workshop.view.scene.Survey;

/** Follows a sandbox as the page does, and says what the page would show. */
final class Watcher {
    private final Sandbox lab;
    private final Scene scene;

    Watcher(Sandbox lab) {
        this(lab, 5_000, Integer.MAX_VALUE);
    }

    Watcher(Sandbox lab, int stepsKept, int stepsPerSecond) {
        this.lab = lab;
        scene = new Scene(lab.nodes().stream().map(Node::name).toList(), stepsKept, stepsPerSecond);
        lab.journal().addListener(scene::follow);
    }

    void survey() {
        Journal journal = lab.journal();
        long asked = journal.nanos();
        scene.adopt(Survey.of(lab.management(), lab.vhost()), asked, journal.nanos());
    }

    void adopt(Survey survey, long asked) {
        scene.adopt(survey, asked, asked);
    }

    History.Update all() throws InterruptedException {
        scene.tick(lab.journal().nanos());
        return scene.after(-1, Duration.ZERO);
    }

    List<Step> steps(String kind) throws InterruptedException {
        return all().steps().stream().filter(step -> step.kind().equals(kind)).toList();
    }

    List<Box> boxes(String kind) throws InterruptedException {
        return boxes(all(), kind);
    }

    static List<Box> boxes(History.Update update, String kind) {
        Map<String, Box> boxes = new HashMap<>(update.start().boxes());
        update.steps().forEach(step -> boxes.putAll(step.changes().boxes()));
        List<Box> found = new ArrayList<>(boxes.values());
        found.removeIf(box -> box == null || !box.kind().equals(kind));
        return found;
    }

    Box box(String kind, String name) throws InterruptedException {
        return boxes(kind).stream()
                .filter(box -> box.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new AssertionError("There is no " + kind + " " + name));
    }

    long ready(String queue) throws InterruptedException {
        return box("queue", queue).numbers().get("ready");
    }

    long total(String name) throws InterruptedException {
        return box("counts", "").numbers().get(name);
    }
}
