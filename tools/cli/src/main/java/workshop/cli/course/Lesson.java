package workshop.cli.course;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A lesson's folder. Its README is the catalogue of its exercises and their hints. */
public record Lesson(Path folder) {
    private static final Pattern EXERCISE = Pattern.compile(
            "^### (\\d\\d\\.\\d) ([^\\n]+)\\n(.*?\\]\\((src/main/java/[\\w/]+/exercise/\\w+\\.java)\\).*?)(?=^#{2,3} |\\z)",
            Pattern.MULTILINE | Pattern.DOTALL);
    private static final Pattern HINT = Pattern.compile("<summary>Hint \\d</summary>(.*?)</details>", Pattern.DOTALL);

    /** Such as "02-work-queues". */
    public String name() {
        return TextFiles.name(folder);
    }

    /** Such as "02". */
    public String number() {
        return name().substring(0, 2);
    }

    public List<Exercise> exercises() {
        List<Exercise> exercises = new ArrayList<>();
        Matcher section = EXERCISE.matcher(TextFiles.read(folder.resolve("README.md")));
        while (section.find()) {
            List<String> hints = HINT.matcher(section.group(3))
                    .results()
                    .map(hint -> hint.group(1).strip())
                    .toList();
            exercises.add(new Exercise(
                    this, section.group(1), section.group(2).strip(), folder.resolve(section.group(4)), hints));
        }
        return exercises;
    }

    public List<Path> mains() {
        return TextFiles.below(folder.resolve("src/main/java"), ".java").stream()
                .filter(file -> TextFiles.read(file).contains("static void main("))
                .toList();
    }

    /** The test that {@code ./workshop run} shows. */
    public Path story() {
        return TextFiles.below(folder.resolve("src/test/java"), "StoryTest.java").stream()
                .findFirst()
                .orElse(folder.resolve("src/test/java/StoryTest.java"));
    }
}
