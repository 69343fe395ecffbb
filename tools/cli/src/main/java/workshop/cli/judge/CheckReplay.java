package workshop.cli.judge;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import workshop.lab.Sandbox;
import workshop.lab.journal.Event;
import workshop.lab.journal.Story;
import workshop.lab.server.Node;
import workshop.view.Replay;
import workshop.view.scene.Survey;

/** Keeps the events of the latest test, to save its replay if it fails. */
final class CheckReplay {
    private volatile @Nullable Sandbox latest;
    private volatile List<Event> events = List.of();

    CheckReplay() {
        Sandbox.watchWith(lab -> lab.beforeClosing(() -> {
            latest = lab;
            events = lab.journal().events();
        }));
    }

    /** There is none if the answer never connected. The verdict stands even if the file cannot be written. */
    void save(String title, Verdict verdict, Path file) {
        Sandbox lab = latest;
        if (lab == null || events.stream().allMatch(event -> event.client() == null)) {
            return;
        }
        String cause = verdict.message().split("\n" + Story.HEADING, 2)[0];
        List<String> nodes = lab.nodes().stream().map(Node::name).toList();
        try {
            new Replay(title, cause, nodes, events, Story.eventsBehind(cause, events), survey(lab)).saveAs(file);
        } catch (IOException e) {
            System.out.println("The replay could not be saved: " + e);
        }
    }

    /** The check may have left the broker down. The picture then shows only what the wire did. */
    private static Survey survey(Sandbox lab) {
        return CompletableFuture.supplyAsync(() -> Survey.of(lab.management(), lab.vhost()))
                .exceptionally(down -> Survey.EMPTY)
                .completeOnTimeout(Survey.EMPTY, 2, SECONDS)
                .join();
    }
}
