package workshop.cli.course;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import workshop.common.Problem;

/** A lesson's folder. Its catalogue is read when first needed, so a broken one does not stop the other lessons. */
public final class Lesson {
    private final Path folder;
    private @Nullable Catalogue catalogue;

    Lesson(Path folder) {
        this.folder = folder;
    }

    public Path folder() {
        return folder;
    }

    /** Such as "02-work-queues". */
    public String name() {
        return TextFiles.name(folder);
    }

    /** Such as "02". */
    public String number() {
        return name().substring(0, 2);
    }

    public Path catalogueFile() {
        return folder.resolve("lesson.yaml");
    }

    public synchronized Catalogue catalogue() {
        if (catalogue == null) {
            catalogue = Catalogue.of(this);
        }
        return catalogue;
    }

    public List<Exercise> exercises() {
        return catalogue().exercises();
    }

    /** The test that {@code ./workshop run} shows. */
    public Path story() {
        return test("StoryTest");
    }

    public boolean hasStory() {
        return find("src/test/java", "StoryTest").isPresent();
    }

    /** What a learner edits: all that is in exercise/, and resources such as application.yml. */
    List<Path> editableFiles() {
        return Stream.concat(
                        exercises().stream().map(Exercise::folder).distinct(),
                        Stream.of(folder.resolve("src/main/resources")))
                .flatMap(place -> TextFiles.below(place, "").stream())
                .toList();
    }

    /** Differs after any change to a source, except to an exercise's own file. */
    public Map<Path, String> statesBesideTheAnswers() {
        return Saves.states(TextFiles.below(folder.resolve("src"), ".java").stream()
                .filter(file -> !isExerciseFile(file))
                .toList());
    }

    boolean isExerciseFile(Path file) {
        return exercises().stream().anyMatch(exercise -> exercise.file().equals(file));
    }

    /** The classes that the learner has added to exercise/. */
    public List<Path> helperClasses() {
        return exercises().stream()
                .map(Exercise::folder)
                .distinct()
                .flatMap(place -> TextFiles.classesBelow(place).stream())
                .filter(file -> !isExerciseFile(file))
                .toList();
    }

    /** The main sources outside exercise/ and solution/. */
    public List<Path> classes() {
        return classes("src/main/java");
    }

    private List<Path> classes(String sourceRoot) {
        return TextFiles.classesBelow(folder.resolve(sourceRoot)).stream()
                .filter(file -> !folder.relativize(file).toString().matches(".*[/\\\\](exercise|solution)[/\\\\].*"))
                .toList();
    }

    /** The source of a class outside exercise/ and solution/. It need not be a listed main: a learner may add one. */
    public Optional<Path> source(String className) {
        return find("src/main/java", className);
    }

    public Path test(String className) {
        return find("src/test/java", className)
                .orElseThrow(() -> new Problem(
                        "There is no " + className + " in " + folder.resolve("src/test/java") + ".",
                        "put it back, or correct its name in " + catalogueFile()));
    }

    /** Looks in every package. Where two classes share a name, the end of the package tells them apart: "sql.Relay". */
    private Optional<Path> find(String sourceRoot, String className) {
        String ending = "/" + className.replace('.', '/') + ".java";
        List<Path> found = classes(sourceRoot).stream()
                .filter(file -> endsWithIgnoringCase(file.toString().replace('\\', '/'), ending))
                .toList();
        if (found.size() > 1) {
            throw new Problem(
                    "Several classes of " + name() + " are called " + className + ":\n"
                            + Course.indented(found.stream().map(folder::relativize)),
                    "put the end of its package before the name, as in "
                            + TextFiles.name(found.get(0).resolveSibling("")) + "." + className);
        }
        return found.stream().findFirst();
    }

    private static boolean endsWithIgnoringCase(String text, String ending) {
        return text.regionMatches(/* ignoreCase= */ true, text.length() - ending.length(), ending, 0, ending.length());
    }
}
