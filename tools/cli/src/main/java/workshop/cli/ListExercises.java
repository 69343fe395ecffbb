package workshop.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import workshop.cli.course.Course;
import workshop.cli.judge.Judge;

@Command(
        name = "list",
        description = "List the exercises and what is solved. Checks any that changed since its verdict.")
final class ListExercises implements Callable<Integer> {
    @Override
    public Integer call() throws InterruptedException {
        Course course = Course.find();
        new Judge(course).checkChanged(course.exercises(), Terminal::progress);
        Display display = new Display(course);
        display.list();
        System.out.println(display.tally());
        return 0;
    }
}
