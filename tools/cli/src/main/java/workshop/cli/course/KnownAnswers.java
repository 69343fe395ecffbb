package workshop.cli.course;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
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

    /** An answer's whole source text, whether the check must accept it, and words that its verdict must have. */
    public record Answer(String name, boolean right, String source, String says) {
        public static Answer accepted(String name, String source) {
            return new Answer(name, /* right= */ true, source, "");
        }
    }

    public static KnownAnswers of(Exercise exercise) {
        String starterFailsWith = "";
        List<Answer> answers = new ArrayList<>(List.of(Answer.accepted("the solution", exercise.solution())));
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
        String source = exercise.solution();
        String says = "";
        for (Iterator<String> rest = lines.listIterator(1); rest.hasNext(); ) {
            String line = rest.next();
            if (line.startsWith(SAYS)) {
                says = line.substring(SAYS.length()).strip();
            } else if (line.startsWith(FILE)) {
                String name = line.substring(FILE.length()).strip();
                source = TextFiles.read(exercise.knownAnswers().resolveSibling(name));
            } else {
                source = replaceOnce(source, line, rest.hasNext() ? rest.next() : "", exercise);
            }
        }
        return new Answer(lines.get(0), lines.get(0).startsWith("right"), source, says);
    }

    private static String replaceOnce(String source, String minus, String plus, Exercise exercise) {
        String anySpacing = minus.substring(1)
                .replaceAll("\\s", "")
                .codePoints()
                .mapToObj(c -> Pattern.quote(Character.toString(c)))
                .collect(joining("\\s*"));
        List<MatchResult> places =
                Pattern.compile(anySpacing).matcher(source).results().toList();
        if (!minus.startsWith("-") || !plus.startsWith("+") || places.size() != 1) {
            throw malformed(
                    exercise, "'" + minus + "' occurs " + places.size() + " times, or has no '+' line after it");
        }
        return source.substring(0, places.get(0).start())
                + plus.substring(1)
                + source.substring(places.get(0).end());
    }

    private static Problem malformed(Exercise exercise, String why) {
        return new Problem(exercise.knownAnswers() + ": " + why + ".", "see docs/development.md");
    }
}
