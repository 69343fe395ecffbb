package workshop.cli;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.Progress;
import workshop.cli.course.TextFiles;
import workshop.common.Problem;

@Command(name = "restart", description = "Begin an exercise again from its starter. Keeps a copy of your answer.")
final class Restart implements Callable<Integer> {
    @Parameters(paramLabel = "EXERCISE", description = "Such as 02.1.")
    String name = "";

    @Override
    public Integer call() {
        Course course = Course.find();
        Exercise exercise = course.exercise(name);
        String starter = TextFiles.read(exercise.starterFile());
        try {
            if (Files.exists(exercise.file()) && !exercise.isUntouched()) {
                System.out.println("Your answer is kept in " + course.root().relativize(keepCopy(course, exercise)));
            }
            Files.writeString(exercise.file(), starter);
            new Progress(course).forget(exercise);
        } catch (IOException e) {
            throw new Problem("Could not restart " + exercise.id() + ": " + e, "make that path writable", e);
        }
        System.out.println(exercise + " is back at its start.");
        System.out.println(Terminal.faint("  Edit: " + course.root().relativize(exercise.file())));
        return 0;
    }

    /** Copies the answer byte for byte, under the first free number, to a folder that no build compiles. */
    private static Path keepCopy(Course course, Exercise exercise) throws IOException {
        Path folder = Files.createDirectories(course.state().resolve("answers/" + exercise.id()));
        for (int number = 1; ; number++) {
            try {
                return Files.copy(exercise.file(), folder.resolve(exercise.className() + "-" + number + ".java"));
            } catch (FileAlreadyExistsException taken) {
                // An earlier copy has this number, so try the next.
            }
        }
    }
}
