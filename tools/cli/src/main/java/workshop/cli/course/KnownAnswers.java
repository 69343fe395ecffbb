package workshop.cli.course;

import static java.util.stream.Collectors.joining;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import workshop.common.Problem;

/**
 * An exercise's file in {@code src/test/answers}: why its starter must fail, and right and wrong answers as edits to its
 * solution. The format is in docs/development.md.
 */
public record KnownAnswers(String starterFailsWith, List<Answer> answers) {
    private static final String STARTER = "starter fails with: ";

    private static final String SAYS = "says: ";
    private static final String FILE = "file: ";

    /** An answer's files with their texts, whether the check must accept it, and words that its verdict must have. */
    public record Answer(String name, boolean right, Map<Path, String> files, String says) {
        public static Answer accepted(String name, Map<Path, String> files) {
            return new Answer(name, /* right= */ true, files, "");
        }
    }

    public static KnownAnswers of(Exercise exercise) {
        String starterFailsWith = "";
        List<Answer> answers = new ArrayList<>(List.of(Answer.accepted("the solution", exercise.solutionFiles())));
        for (String block : TextFiles.read(exercise.knownAnswers()).split("(?m)^=== ", -1)) {
            List<String> lines = block.lines().filter(line -> !line.isBlank()).toList();
            if (block.startsWith(STARTER)) {
                starterFailsWith = lines.get(0).substring(STARTER.length()).strip();
            } else if (block.matches("(?s)(right|wrong): .*")) {
                answers.add(answer(lines, exercise));
            } else if (!block.isBlank()) {
                throw malformed(exercise, "cannot read the block '" + lines.get(0) + "'");
            }
        }
        if (starterFailsWith.isEmpty()) {
            throw malformed(exercise, "it does not say what the starter fails with");
        }
        return new KnownAnswers(starterFailsWith, answers);
    }

    /** The solution as it was first released. Learners have saved answers like it, so it must always pass. */
    public static Optional<String> released(Exercise exercise) {
        Path file = exercise.lesson().folder().resolveSibling("tools/cli/released/answers.txt");
        String heading = exercise.id() + "\n";
        return Stream.of(TextFiles.read(file).split("(?m)^=== ", -1))
                .filter(block -> block.startsWith(heading))
                .map(block -> block.substring(heading.length()))
                .findFirst();
    }

    private static Answer answer(List<String> lines, Exercise exercise) {
        Map<Path, String> files = exercise.solutionFiles();
        String says = "";
        for (Iterator<String> rest = lines.listIterator(1); rest.hasNext(); ) {
            String line = rest.next();
            if (line.startsWith(SAYS)) {
                says = line.substring(SAYS.length()).strip();
            } else if (line.startsWith(FILE)) {
                String name = line.substring(FILE.length()).strip();
                files = wholeAnswer(exercise.knownAnswers().resolveSibling(name), exercise);
            } else {
                replaceOnce(files, line, rest.hasNext() ? rest.next() : "", exercise);
            }
        }
        return new Answer(lines.get(0), lines.get(0).startsWith("right"), files, says);
    }

    /** One file, or a folder in which each Foo.txt stands for Foo.java. */
    private static Map<Path, String> wholeAnswer(Path place, Exercise exercise) {
        Map<Path, String> files = new TreeMap<>();
        if (!Files.isDirectory(place)) {
            files.put(exercise.file(), TextFiles.read(place));
        }
        for (Path text : TextFiles.below(place, ".txt")) {
            String name = place.relativize(text).toString().replaceFirst("txt$", "java");
            files.put(exercise.folder().resolve(name), TextFiles.read(text));
        }
        return files;
    }

    private static void replaceOnce(Map<Path, String> files, String minus, String plus, Exercise exercise) {
        String anySpacing = minus.substring(1)
                .replaceAll("\\s", "")
                .codePoints()
                .mapToObj(c -> Pattern.quote(Character.toString(c)))
                .collect(joining("\\s*"));
        Pattern old = Pattern.compile(anySpacing);
        long places = files.values().stream()
                .flatMap(source -> old.matcher(source).results())
                .count();
        if (!minus.startsWith("-") || !plus.startsWith("+") || places != 1) {
            throw malformed(exercise, "'" + minus + "' occurs " + places + " times, or has no '+' line after it");
        }
        files.replaceAll(
                (file, source) -> old.matcher(source).replaceFirst(Matcher.quoteReplacement(plus.substring(1))));
    }

    private static Problem malformed(Exercise exercise, String why) {
        return new Problem(exercise.knownAnswers() + ": " + why + ".", "see docs/development.md");
    }
}
