package workshop.cli;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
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
    @Parameters(paramLabel = "EXERCISE", description = "Such as 02.1. The final project begins again as a whole.")
    String name = "";

    @Override
    public Integer call() {
        Course course = Course.find();
        Exercise exercise = course.exercise(name);
        String starter = TextFiles.read(exercise.starterFile());
        try {
            (exercise.isStage() ? moveProjectAway(course, exercise) : keepCopy(course, exercise))
                    .ifPresent(place -> System.out.println(
                            "Your answer is kept in " + course.root().relativize(place)));
            Files.createDirectories(exercise.folder());
            Files.writeString(exercise.file(), starter);
            for (Exercise stage : exercise.stages()) {
                new Progress(course).forget(stage);
            }
        } catch (IOException e) {
            throw new Problem("Could not restart " + exercise.id() + ": " + e, "make that path writable", e);
        }
        System.out.println((exercise.isStage() ? exercise.lesson().name() : exercise) + " is back at its start.");
        System.out.println(Terminal.faint("  Edit: " + course.root().relativize(exercise.file())));
        return 0;
    }

    /** Copies the answer byte for byte, under the first free number, to a folder that no build compiles. */
    private static Optional<Path> keepCopy(Course course, Exercise exercise) throws IOException {
        if (!isEdited(exercise)) {
            return Optional.empty();
        }
        Path folder = Files.createDirectories(course.state().resolve("answers/" + exercise.id()));
        for (int number = 1; ; number++) {
            try {
                return Optional.of(
                        Files.copy(exercise.file(), folder.resolve(exercise.className() + "-" + number + ".java")));
            } catch (FileAlreadyExistsException taken) {
                // An earlier copy has this number, so try the next.
            }
        }
    }

    /** Moves all that the learner has put in exercise/ to a new folder. If that fails halfway, nothing is lost. */
    private static Optional<Path> moveProjectAway(Course course, Exercise stage) throws IOException {
        List<Path> work = TextFiles.entries(stage.folder()).stream()
                .filter(entry -> !entry.endsWith("package-info.java"))
                .toList();
        if (!isEdited(stage) && work.stream().allMatch(stage.file()::equals)) {
            return Optional.empty();
        }
        Path copies = Files.createDirectories(
                course.state().resolve("answers/" + stage.lesson().number()));
        int number = 1;
        while (Files.exists(copies.resolve(Integer.toString(number)))) {
            number++;
        }
        Path folder = Files.createDirectory(copies.resolve(Integer.toString(number)));
        for (Path entry : work) {
            Files.move(entry, folder.resolve(TextFiles.name(entry)));
        }
        return Optional.of(folder);
    }

    private static boolean isEdited(Exercise exercise) {
        return Files.exists(exercise.file()) && !exercise.isUntouched();
    }
}
