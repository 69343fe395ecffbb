package workshop.view;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import workshop.lab.journal.Event;
import workshop.view.scene.History;
import workshop.view.scene.Scene;
import workshop.view.scene.Step;
import workshop.view.scene.Survey;

/**
 * A failure, to be saved as one HTML file that works offline.
 *
 * @param cause the sentence that it opens with
 * @param story those of the events that led to the loss
 * @param survey what RabbitMQ had after the events
 */
public record Replay(
        String title, String cause, List<String> nodes, List<Event> events, List<Event> story, Survey survey) {

    /** It opens where the story's message was dropped, or else at the last thing that happened to it. */
    public void saveAs(Path file) throws IOException {
        History.Update recording = Scene.replay(nodes, events, survey);
        Set<Long> numbers = story.stream().map(Event::number).collect(Collectors.toSet());
        List<Step> told = recording.steps().stream()
                .filter(step -> numbers.contains(step.event()))
                .toList();
        long life = last(told.stream().map(Step::life).filter(its -> its != 0).toList(), 0L);
        List<Long> losses = recording.steps().stream()
                .filter(step -> step.gone() && (step.life() == life || numbers.contains(step.event())))
                .map(Step::number)
                .toList();
        long moment = last(losses, endOfLife(life, told).orElse(recording.last()));
        Files.createDirectories(file.toAbsolutePath().getParent());
        Files.writeString(file, Page.html(new Page.Setup("replay", title, cause, moment, life, recording)));
    }

    /** The message's last step, or the fault that comes next, such as the crash of its consumer. */
    private static Optional<Long> endOfLife(long life, List<Step> told) {
        int end = told.stream().map(Step::life).toList().lastIndexOf(life);
        boolean faultIsNext = end + 1 < told.size() && told.get(end + 1).kind().equals("fault");
        return end < 0
                ? Optional.empty()
                : Optional.of(told.get(faultIsNext ? end + 1 : end).number());
    }

    private static long last(List<Long> numbers, long otherwise) {
        return numbers.isEmpty() ? otherwise : numbers.get(numbers.size() - 1);
    }
}
