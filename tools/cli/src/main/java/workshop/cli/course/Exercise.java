package workshop.cli.course;

import java.nio.file.Path;
import java.util.List;

/** An exercise, such as 02.1, with the file that the learner edits. Its other files are found by that file's name. */
public record Exercise(Lesson lesson, String id, String title, Path file, List<String> hints) {
    public String className() {
        return TextFiles.name(file).replace(".java", "");
    }

    /** What the learner's file holds now. */
    public String answer() {
        return TextFiles.read(file);
    }

    /** The solution, as it would read in the exercise's place. */
    public String solution() {
        Path solution =
                file.resolveSibling("../solution/" + className() + ".java").normalize();
        return TextFiles.read(solution).replaceFirst("\\.solution;", ".exercise;");
    }

    public Path check() {
        Path inPackage = lesson.folder()
                .resolve("src/main/java")
                .relativize(file.resolveSibling("..").normalize());
        return lesson.folder().resolve("src/test/java").resolve(inPackage).resolve(className() + "Check.java");
    }

    public Path knownAnswers() {
        return lesson.folder().resolve("src/test/answers/" + className() + ".txt");
    }

    @Override
    public String toString() {
        return id + " " + title;
    }
}
