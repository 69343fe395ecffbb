package workshop.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.Progress;

@Command(name = "hint", description = "Give one more hint.")
final class Hint implements Callable<Integer> {
    @Parameters(arity = "0..1", paramLabel = "EXERCISE", description = "Such as 02.1. Default: the first unsolved one.")
    List<String> names = new ArrayList<>();

    @Override
    public Integer call() {
        Course course = Course.find();
        List<Exercise> named = course.exercises(names);
        Progress progress = new Progress(course);
        List<Exercise> candidates = named.size() == 1
                ? named
                : progress.open(named).stream()
                        .filter(exercise -> !progress.passedBeforeAChange(exercise))
                        .toList();
        if (candidates.isEmpty()) {
            System.out.println("Nothing there is left to solve.");
        } else {
            new Display(course).nextHint(candidates.get(0));
        }
        return 0;
    }
}
