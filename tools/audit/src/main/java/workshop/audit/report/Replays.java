package workshop.audit.report;

import static workshop.lab.journal.Kind.FAULT;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import workshop.audit.stage.Run;
import workshop.lab.journal.Event;
import workshop.lab.journal.Journal;
import workshop.lab.server.Node;
import workshop.view.Replay;
import workshop.view.scene.Survey;

/** Saves the run behind each rule's first finding, as a page that can be stepped through. */
public final class Replays {
    private final Path folder;
    private final Map<Rule, Path> saved = new EnumMap<>(Rule.class);

    public Replays(Path folder) {
        this.folder = folder;
    }

    /** So that no page of an earlier audit passes for one of this audit. */
    private void deleteOld() throws IOException {
        if (Files.isDirectory(folder)) {
            try (DirectoryStream<Path> pages = Files.newDirectoryStream(folder, "audit-*.html")) {
                for (Path page : pages) {
                    Files.deleteIfExists(page);
                }
            }
        }
    }

    public void save(Finding finding, Run run) throws IOException {
        if (saved.containsKey(finding.rule())) {
            return;
        } else if (saved.isEmpty()) {
            deleteOld();
        }
        List<Event> events = run.log().all(event -> event.number() <= Journal.EVENTS_KEPT);
        List<Event> story = events.stream()
                .filter(event -> event.number() >= finding.start().number())
                .filter(FAULT.or(event -> event.isAbout(finding.message())))
                .toList();
        Node node = run.broker().node();
        Path file = folder.resolve("audit-" + finding.rule() + ".html");
        String cause = Printable.line(finding.summary());
        new Replay("Audit: " + finding.rule(), cause, List.of(node.name()), events, story, Survey.of(node.management()))
                .saveAs(file);
        saved.put(finding.rule(), file);
    }

    /** The address of the page, for a browser. */
    Optional<String> of(Finding finding) {
        return Optional.ofNullable(saved.get(finding.rule()))
                .map(file -> file.toUri().toString());
    }
}
