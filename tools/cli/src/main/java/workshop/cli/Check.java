package workshop.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.judge.Judge;
import workshop.cli.judge.Verdict;
import workshop.common.Problem;
import workshop.lab.server.Os;

@Command(name = "check", description = "Check exercises. Exit status: 0 solved, 1 not yet, 2 could not run.")
final class Check implements Callable<Integer> {
    @Parameters(
            paramLabel = "WHICH [-- COMMAND]",
            hideParamSyntax = true,
            description = {
                "A lesson, such as 02, or an exercise, such as 02.1. Default: all.",
                "For the final project, COMMAND starts a service of your own, in place of the one in exercise/."
            })
    List<String> words = new ArrayList<>();

    @Mixin
    Seed seed = new Seed();

    @Spec
    @Nullable
    CommandSpec spec;

    @Override
    public Integer call() throws InterruptedException {
        Course course = Course.find();
        List<String> command = command();
        List<String> names = words.subList(0, words.size() - command.size());
        List<Exercise> exercises = command.isEmpty() ? course.exercises(names) : stages(course, names);
        Terminal.progress("Starting " + exercises.get(0).servers());
        Judge judge = new Judge(course, seed.value(), command);
        Display display = new Display(course, !command.isEmpty());
        List<Exercise> outOfReach = new ArrayList<>();
        int solved = 0;
        for (Exercise exercise : exercises) {
            if (outOfReach.contains(exercise)) {
                System.out.println(Terminal.faint("· " + exercise + ": not checked, since an earlier stage fails"));
                continue;
            }
            Verdict verdict = judge.check(exercise);
            display.verdict(exercise, verdict, Os.LAUNCHER + " hint " + exercise.id());
            if (verdict.kind() == Verdict.Kind.COULD_NOT_RUN) {
                return Workshop.COULD_NOT_RUN;
            } else if (!verdict.isSolved()) {
                outOfReach.addAll(exercise.laterStages());
            } else if (exercise.laterStages().isEmpty()) {
                display.scoreCard(exercise, judge);
            }
            solved += verdict.isSolved() ? 1 : 0;
        }
        System.out.println(solved + " of " + exercises.size() + " solved.");
        return solved == exercises.size() ? 0 : 1;
    }

    /** What follows the first "--". */
    private List<String> command() {
        List<String> typed = Objects.requireNonNull(spec)
                .root()
                .commandLine()
                .getParseResult()
                .originalArgs();
        if (typed.indexOf("--") == typed.size() - 1) {
            throw new Problem("Nothing follows '--'.", "add the command that starts your service");
        }
        return typed.contains("--") ? typed.subList(typed.indexOf("--") + 1, typed.size()) : List.of();
    }

    private static List<Exercise> stages(Course course, List<String> names) {
        List<Exercise> named = course.exercises(names);
        List<Exercise> stages = named.stream().filter(Exercise::isStage).toList();
        if (stages.isEmpty() || (!names.isEmpty() && !stages.equals(named))) {
            throw new Problem(
                    "Only the stages of the final project can judge a command.",
                    "name one of those, or leave out '--' and what follows");
        }
        return stages;
    }
}
