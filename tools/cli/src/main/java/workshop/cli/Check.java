package workshop.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.judge.Judge;
import workshop.cli.judge.Verdict;

@Command(name = "check", description = "Check exercises. Exit status: 0 solved, 1 not yet, 2 could not run.")
final class Check implements Callable<Integer> {
    @Parameters(paramLabel = "WHICH", description = "A lesson, such as 02, or an exercise, such as 02.1. Default: all.")
    List<String> names = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        Course course = Course.find();
        List<Exercise> exercises = course.exercises(names);
        Terminal.progress("Starting a private RabbitMQ");
        Judge judge = new Judge(course);
        int solved = 0;
        for (Exercise exercise : exercises) {
            Verdict verdict = judge.check(exercise);
            new Display(course).verdict(exercise, verdict, "./workshop hint " + exercise.id());
            if (verdict.kind() == Verdict.Kind.COULD_NOT_RUN) {
                return Workshop.COULD_NOT_RUN;
            }
            solved += verdict.isSolved() ? 1 : 0;
        }
        System.out.println(solved + " of " + exercises.size() + " solved.");
        return solved == exercises.size() ? 0 : 1;
    }
}
