package workshop.cli;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Unmatched;
import workshop.cli.course.Course;
import workshop.cli.course.Lesson;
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

    List<Path> extraJars(Path root) {
        return List.of();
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
        new Compiler(course.root())
                .compile(entry, modules, extraJars(course.root()), Map.of())
                .runMain(arguments);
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

        /** The libraries to compare with. Only the benchmarks need them, so Maven fetches them only now. */
        @Override
        List<Path> extraJars(Path root) {
            Terminal.progress("Asking Maven for the libraries to compare with");
            workshop.lab.server.Command.run(new ProcessBuilder(
                            "mvn",
                            "-B",
                            "-q",
                            "-pl",
                            "tools/bench",
                            "-am",
                            "compile",
                            "dependency:build-classpath",
                            "-Dmaven.main.skip",
                            "-DincludeScope=runtime",
                            "-DexcludeGroupIds=workshop",
                            "-Dmdep.outputFile=target/libraries.txt")
                    .directory(root.toFile()));
            String classPath = TextFiles.read(root.resolve("tools/bench/target/libraries.txt"));
            return Stream.of(classPath.strip().split(File.pathSeparator, -1))
                    .map(Path::of)
                    .toList();
        }
    }
}
