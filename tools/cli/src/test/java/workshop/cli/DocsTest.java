package workshop.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import workshop.cli.course.Course;
import workshop.cli.course.TextFiles;

/** Keeps the manual's links and snippets true to the code. */
class DocsTest {
    private static final Course COURSE = Course.find();
    private static final Pattern LINK =
            Pattern.compile("\\]\\((?!https?:)([^)#\\s]*)(?:#([^)\\s]+))?(?:\\s+\"(\\w+)\")?\\)");
    private static final Pattern SNIPPET = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final String CODE = Stream.concat(
                    Stream.of("common", "tools/lab").map(COURSE.root()::resolve),
                    COURSE.lessons().stream().map(lesson -> lesson.folder()))
            .flatMap(module -> TextFiles.below(module.resolve("src"), ".java").stream())
            .filter(file -> !file.getParent().endsWith("exercise"))
            .map(file -> TextFiles.bareCode(TextFiles.read(file)))
            .collect(joining());

    static List<Path> pages() {
        List<Path> pages = new ArrayList<>(TextFiles.below(COURSE.root().resolve("docs"), ".md"));
        pages.add(COURSE.root().resolve("README.md"));
        COURSE.lessons().forEach(lesson -> pages.addAll(TextFiles.below(lesson.folder(), ".md")));
        return pages;
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsToItsFileHeadingOrProof(Path page) {
        assertThat(LINK.matcher(TextFiles.read(page))
                        .results()
                        .filter(link -> !resolves(page, link))
                        .map(MatchResult::group))
                .as(page.toString())
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everySnippetIsInTheCode(Path page) {
        Stream<String> pieces = SNIPPET.matcher(TextFiles.read(page))
                .results()
                .flatMap(block -> Stream.of(block.group(1).split("(?m)^\\s*// \\.\\.\\.$")));

        assertThat(pieces.filter(piece -> !CODE.contains(TextFiles.bareCode(piece))))
                .as(page.toString())
                .isEmpty();
    }

    private static boolean resolves(Path page, MatchResult link) {
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        return Files.exists(target)
                && (link.group(2) == null
                        || TextFiles.read(target).lines().map(DocsTest::anchor).anyMatch(link.group(2)::equals))
                && (link.group(3) == null || TextFiles.read(target).contains(" " + link.group(3) + "("));
    }

    private static String anchor(String line) {
        return line.startsWith("#")
                ? line.replaceAll("^#+ |[^\\w -]", "").replace(' ', '-').toLowerCase(Locale.ROOT)
                : "";
    }
}
