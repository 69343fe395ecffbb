package workshop.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.Lesson;
import workshop.cli.course.Progress;
import workshop.cli.judge.Judge;
import workshop.cli.judge.Verdict;

/** How verdicts, hints and progress look, for the commands that show them. */
final class Display {
    private final Course course;
    private final Progress progress;
    /** Whether the verdicts are on a service from outside exercise/. */
    private final boolean ofCommand;

    Display(Course course) {
        this(course, /* ofCommand= */ false);
    }

    Display(Course course, boolean ofCommand) {
        this.ofCommand = ofCommand;
        this.course = course;
        this.progress = new Progress(course);
    }

    void verdict(Exercise exercise, Verdict verdict, String howToGetAHint) {
        if (verdict.isSolved()) {
            System.out.println(Terminal.green("✓ " + exercise));
            System.out.println("  Solution: " + course.root().relativize(exercise.solutionFile()));
            System.out.println(exercise.why().indent(2));
        } else if (verdict.kind() == Verdict.Kind.COULD_NOT_RUN) {
            System.out.print(Terminal.red("! " + exercise + " could not be checked") + "\n"
                    + verdict.message().indent(2));
        } else {
            System.out.print(
                    Terminal.red("✗ " + exercise) + "\n" + verdict.message().indent(2));
            Path replay = course.replayOf(exercise, ofCommand);
            if (Files.exists(replay)) {
                System.out.println(Terminal.faint("  Replay: " + replay.toUri()));
            }
            if (!ofCommand) {
                System.out.println(Terminal.faint("  Edit: " + course.root().relativize(exercise.file())));
            }
            System.out.println(Terminal.faint("  Next: " + howToGetAHint) + "\n");
        }
    }

    /** Measures a finished project, if its lesson has a score card. */
    void scoreCard(Exercise lastStage, Judge judge) throws InterruptedException {
        Optional<String> card = lastStage.lesson().catalogue().scoreCard();
        if (card.isPresent()) {
            Terminal.progress("Measuring your service beside the solution");
            Verdict score = judge.score(lastStage, card.get());
            System.out.println(
                    score.isSolved() ? "Score card, for interest only:" : "No score card. Your pass stands.");
            System.out.println(score.message().indent(2));
        }
    }

    void nextHint(Exercise exercise) {
        List<String> hints = progress.nextHint(exercise);
        System.out.println(exercise);
        for (int i = 0; i < hints.size(); i++) {
            System.out.print("Hint " + (i + 1) + " of " + exercise.hints().size() + ":\n"
                    + hints.get(i).indent(2));
        }
    }

    void list() {
        List<Exercise> open = progress.open(course.exercises());
        for (Lesson lesson : course.lessons()) {
            System.out.println(lesson.name() + ": " + lesson.catalogue().title());
            lesson.exercises()
                    .forEach(each ->
                            System.out.println(open.contains(each) ? "  · " + each : Terminal.green("  ✓ " + each)));
        }
    }

    String tally() {
        List<Exercise> all = course.exercises();
        List<Exercise> open = progress.open(all);
        long earlier = open.stream().filter(progress::passedBeforeAChange).count();
        return (all.size() - open.size() + earlier) + " of " + all.size() + " solved"
                + (earlier == 0 ? "." : ", " + earlier + " of them before their code changed (l checks those again).");
    }
}
