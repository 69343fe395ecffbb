package workshop.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Unmatched;
import workshop.cli.course.Course;
import workshop.cli.course.Lesson;
import workshop.cli.course.Libraries;
import workshop.cli.course.TextFiles;
import workshop.cli.judge.Compiler;

/** A program in tools/ that is built on the lessons. It is compiled with them, so it runs them as they are now. */
abstract class Tool implements Callable<Integer> {
    private final String module;
    private final String main;

    @Unmatched
    List<String> arguments = new ArrayList<>();

    Tool(String module, String main) {
        this.module = module;
        this.main = main;
    }

    List<Path> extraJars(Course course, Path folder, boolean usesLessonLibraries) {
        return usesLessonLibraries ? Libraries.of(course, folder) : List.of();
    }

    @Override
    public Integer call() throws Exception {
        Course course = Course.find();
        Path folder = course.root().resolve("tools/" + module);
        List<Path> modules = Stream.concat(
                        Stream.of(folder), course.lessons().stream().map(Lesson::folder))
                .toList();
        Path entry = folder.resolve("src/main/java/workshop/" + module + "/" + main + ".java");
        System.setProperty("workshop.root", course.root().toString());
        String pom = TextFiles.read(folder.resolve("pom.xml"));
        // A framework finds classes that nothing refers to, so a lesson that is built on one is compiled whole.
        List<Path> whole = course.lessons().stream()
                .filter(lesson ->
                        pom.contains(lesson.name()) && lesson.catalogue().ownLibraries())
                .flatMap(lesson -> lesson.classes().stream())
                .toList();
        new Compiler(course.root())
                .compile(entry, modules, extraJars(course, folder, !whole.isEmpty()), TextFiles.sources(whole))
                .runMainInOneLoader(arguments);
        return 0;
    }

    @Command(name = "chaos", description = "Send orders through a cluster under a schedule of faults, and count them.")
    static final class Chaos extends Tool {
        Chaos() {
            super("chaos", "Chaos");
        }
    }

    @Command(name = "bench", description = "Measure the lessons' code beside the alternatives. Needs Maven.")
    static final class Bench extends Tool {
        Bench() {
            super("bench", "Bench");
        }

        /** The libraries to compare with, and all that the race against an offline {@code mvn test} needs. */
        @Override
        List<Path> extraJars(Course course, Path folder, boolean usesLessonLibraries) {
            return Libraries.withTestRunner(course, folder);
        }
    }
}
