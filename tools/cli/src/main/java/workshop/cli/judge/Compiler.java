package workshop.cli.judge;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import workshop.cli.course.TextFiles;
import workshop.common.Problem;
import workshop.lab.server.Leash;

/** Compiles one class and only what it refers to, so a broken exercise breaks nothing else. Later calls are faster. */
public final class Compiler {
    /** The errors, each with its file and line. */
    public static final class Failure extends Exception {
        private static final long serialVersionUID = 1L;

        Failure(String errors) {
            super(errors);
        }
    }

    private final Path root;
    private final Path output = Leash.temporaryFolder();
    private final JavaCompiler javac;
    private final StandardJavaFileManager files;
    private final List<Path> ownClassPath = new ArrayList<>();

    public Compiler(Path root) {
        this.root = root;
        javac = ToolProvider.getSystemJavaCompiler();
        if (javac == null) {
            throw new Problem(
                    "This Java has no compiler: it is a JRE.", "install a JDK, 17 or newer, and set JAVA_HOME");
        }
        files = javac.getStandardFileManager(null, Locale.ENGLISH, UTF_8);
        files.getLocationAsPaths(StandardLocation.CLASS_PATH).forEach(ownClassPath::add);
    }

    /**
     * Compiles into a new folder.
     *
     * @param modules the folders whose sources and resources it may use
     * @param texts files to compile from this text instead of from the disk
     */
    public Compiled compile(Path entry, List<Path> modules, List<Path> jars, Map<Path, String> texts) throws Failure {
        try {
            Path classes = Files.createTempDirectory(output, "classes");
            List<Path> sourceRoots = folders(modules, "java");
            files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(classes));
            files.setLocationFromPaths(StandardLocation.SOURCE_PATH, sourceRoots);
            files.setLocationFromPaths(
                    StandardLocation.CLASS_PATH,
                    Stream.concat(ownClassPath.stream(), jars.stream()).toList());
            List<JavaFileObject> units = new ArrayList<>(List.of(unit(entry, TextFiles.read(entry))));
            texts.forEach((file, text) -> units.add(unit(file, text)));
            DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
            List<String> options = List.of("-proc:none", "-g", "-parameters", "-nowarn", "-Xprefer:source");
            if (!javac.getTask(null, files, diagnostics, options, null, units).call()) {
                throw new Failure(describe(diagnostics.getDiagnostics()));
            }
            List<Path> classPath = Stream.of(List.of(classes), folders(modules, "resources"), jars)
                    .flatMap(List::stream)
                    .toList();
            Path sourceRoot =
                    sourceRoots.stream().filter(entry::startsWith).findFirst().orElseThrow();
            String name = sourceRoot
                    .relativize(entry)
                    .toString()
                    .replaceAll("\\.java$", "")
                    .replaceAll("[/\\\\]", ".");
            return new Compiled(name, classPath);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static List<Path> folders(List<Path> modules, String kind) {
        return modules.stream()
                .flatMap(module -> Stream.of(module.resolve("src/main/" + kind), module.resolve("src/test/" + kind)))
                .filter(Files::isDirectory)
                .toList();
    }

    private static JavaFileObject unit(Path file, String text) {
        return new SimpleJavaFileObject(file.toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }
        };
    }

    private String describe(List<Diagnostic<? extends JavaFileObject>> diagnostics) {
        return diagnostics.stream()
                .filter(each -> each.getKind() == Diagnostic.Kind.ERROR)
                .limit(3)
                .map(each -> place(each) + each.getMessage(Locale.ENGLISH))
                .collect(joining("\n"));
    }

    private String place(Diagnostic<? extends JavaFileObject> error) {
        return error.getSource() == null
                ? ""
                : root.relativize(Path.of(error.getSource().toUri())) + ":" + error.getLineNumber() + ": ";
    }
}
