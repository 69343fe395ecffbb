package workshop.cli.course;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import workshop.common.Problem;

/**
 * An exercise, such as 02.1, as its lesson's catalogue declares it.
 *
 * @param file the file that the learner edits. The solution, the starter and the known answers are named after it.
 * @param nodes how many RabbitMQ nodes the check needs, so that they can boot while it compiles
 * @param why why the solution is right
 */
public record Exercise(
        Lesson lesson,
        String id,
        String title,
        Path file,
        String checkName,
        int nodes,
        List<String> hints,
        String why) {
    public String className() {
        return TextFiles.name(file).replace(".java", "");
    }

    /** What the learner's file holds now. */
    public String answer() {
        if (!Files.exists(file)) {
            throw new Problem(file + " is missing.", "put it back, or begin again with ./workshop restart " + id);
        }
        return TextFiles.read(file);
    }

    /** A copy of the exercise's file as it is shipped. The gate proves that the two agree. */
    public Path starterFile() {
        return lesson.folder().resolve("src/test/starters/" + className() + ".txt");
    }

    public boolean isUntouched() {
        return Files.exists(starterFile()) && TextFiles.read(starterFile()).equals(answer());
    }

    public Path solutionFile() {
        return file.resolveSibling("../solution/" + className() + ".java").normalize();
    }

    /** The solution, as it would read in the exercise's place. */
    public String solution() {
        return TextFiles.read(solutionFile()).replaceFirst("\\.solution;", ".exercise;");
    }

    public Path check() {
        return lesson.test(checkName);
    }

    public Path knownAnswers() {
        return lesson.folder().resolve("src/test/answers/" + className() + ".txt");
    }

    @Override
    public String toString() {
        return id + " " + title;
    }
}
