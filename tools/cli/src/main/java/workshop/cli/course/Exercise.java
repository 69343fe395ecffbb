package workshop.cli.course;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import workshop.common.Problem;
import workshop.lab.server.Os;

/**
 * An exercise, such as 02.1, or a stage of a project, as its lesson's catalogue declares it.
 *
 * @param file the file that the learner edits. The solution and the starter are named after it.
 * @param why why the solution is right
 */
public record Exercise(
        Lesson lesson,
        String id,
        String title,
        Path file,
        String checkName,
        Servers servers,
        List<String> hints,
        String why) {
    public String className() {
        return TextFiles.name(file).replace(".java", "");
    }

    /** The package {@code exercise}. */
    public Path folder() {
        return file.resolveSibling("");
    }

    public boolean isStage() {
        return lesson.catalogue().project();
    }

    /** The exercises that share its file, in order: every stage of a project, or else this one alone. */
    public List<Exercise> stages() {
        return isStage() ? lesson.exercises() : List.of(this);
    }

    /** Its check plays these too, unless they have just passed. */
    public List<Exercise> earlierStages() {
        return stages().subList(0, stages().indexOf(this));
    }

    /** Each of these includes this one, so none can pass while this one fails. */
    public List<Exercise> laterStages() {
        return stages().subList(stages().indexOf(this) + 1, stages().size());
    }

    /** What the learner's file holds now. */
    public String answer() {
        if (!Files.exists(file)) {
            throw new Problem(
                    file + " is missing.", "put it back, or begin again with " + Os.LAUNCHER + " restart " + id);
        }
        return TextFiles.source(file);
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

    /** The solution's file, as it would read in the exercise's place. */
    public String solution() {
        return asAnswer(solutionFile());
    }

    /** The same for each file of the solution. Only a project's has several. */
    public Map<Path, String> solutionFiles() {
        Path solution = solutionFile().resolveSibling("");
        Map<Path, String> files = new TreeMap<>();
        for (Path source : isStage() ? TextFiles.classesBelow(solution) : List.of(solutionFile())) {
            files.put(folder().resolve(solution.relativize(source)), asAnswer(source));
        }
        return files;
    }

    private static String asAnswer(Path solution) {
        return TextFiles.read(solution).replaceAll("(?m)^((?:package|import) .*)\\.solution\\b", "$1.exercise");
    }

    public Path check() {
        return lesson.test(checkName);
    }

    /** Named after the check: {@code InboxCheck} has {@code Inbox.txt}. */
    public Path knownAnswers() {
        return lesson.folder().resolve("src/test/answers/" + checkName.replaceAll(".*\\.|Check$", "") + ".txt");
    }

    @Override
    public String toString() {
        return id + " " + title;
    }
}
