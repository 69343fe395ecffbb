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
import workshop.cli.course.Lesson;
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
    private final ClassPath libraries;

    public Compiler(Path root) {
        this(root, ClassPath.ofCommand());
    }

    public Compiler(Path root, ClassPath libraries) {
        this.root = root;
        this.libraries = libraries;
        javac = ToolProvider.getSystemJavaCompiler();
        if (javac == null) {
            throw new Problem(
                    "This Java has no compiler: it is a JRE.", "install a JDK, 17 or newer, and set JAVA_HOME");
        }
        files = javac.getStandardFileManager(null, Locale.ENGLISH, UTF_8);
    }

    /** A lesson with libraries of its own is compiled whole, since a framework finds classes that nothing refers to. */
    public Compiled compile(Path entry, Lesson lesson, Map<Path, String> answer) throws Failure {
        Map<Path, String> texts = TextFiles.sources(lesson.catalogue().ownLibraries() ? lesson.classes() : List.of());
        texts.putAll(answer);
        // A project's files need not all be Java.
        List<Path> besideTheAnswer =
                lesson.catalogue().project() ? List.of(lesson.folder().resolve("src/main/java")) : List.of();
        return compile(entry, List.of(lesson.folder()), besideTheAnswer, texts);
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
            List<Path> sourceRoots = folders(modules, List.of("src/main/java", "src/test/java"));
            files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(classes));
            files.setLocationFromPaths(StandardLocation.SOURCE_PATH, sourceRoots);
            // As an option, so that javac follows the manifest of the command's jar to the libraries that it names.
            String compileWith = libraries.between(List.of(), jars).toString();
            files.handleOption("-classpath", List.of(compileWith).iterator());
            Map<Path, String> sources = TextFiles.sources(List.of(entry));
            sources.putAll(texts);
            List<JavaFileObject> units = new ArrayList<>();
            sources.forEach((file, text) -> units.add(unit(file, text)));
            DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
            List<String> options = List.of("-proc:none", "-g", "-parameters", "-nowarn", "-Xprefer:source");
            if (!javac.getTask(null, files, diagnostics, options, null, units).call()) {
                throw new Failure(describe(diagnostics.getDiagnostics()));
            }
            Path sourceRoot =
                    sourceRoots.stream().filter(entry::startsWith).findFirst().orElseThrow();
            List<String> resources = sourceRoot.endsWith("test/java")
                    ? List.of("src/test/resources", "src/main/resources")
                    : List.of("src/main/resources");
            List<Path> classPath = Stream.of(List.of(classes), folders(modules, resources), jars)
                    .flatMap(List::stream)
                    .filter(place -> !libraries.entries().contains(place))
                    .toList();
            return new Compiled(className(sourceRoot, entry), classPath);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String className(Path sourceRoot, Path source) {
        return sourceRoot
                .relativize(source)
                .toString()
                .replaceAll("\\.java$", "")
                .replaceAll("[/\\\\]", ".");
    }

    private static List<Path> folders(List<Path> modules, List<String> names) {
        return modules.stream()
                .flatMap(module -> names.stream().map(module::resolve))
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
                .map(this::describe)
                .distinct()
                .limit(3)
                .collect(joining("\n"));
    }

    /** An editor shows no sign of a wrong encoding, and javac's "illegal character" does not name it. */
    private String describe(Diagnostic<? extends JavaFileObject> error) {
        if (error.getSource() == null) {
            return error.getMessage(Locale.ENGLISH);
        }
        Path file = Path.of(error.getSource().toUri());
        String text = Files.exists(file) ? TextFiles.source(file) : "";
        String place = file.startsWith(root) ? root.relativize(file).toString() : file.toString();
        if (text.indexOf('\0') >= 0) {
            return place + " is saved as UTF-16, which some editors call Unicode. Save it as UTF-8, without a BOM.";
        }
        if (text.startsWith("\uFEFF")) {
            return place + " starts with a byte order mark (BOM), which Java refuses. Save it as UTF-8, without a BOM.";
        }
        return place + ":" + error.getLineNumber() + ": " + error.getMessage(Locale.ENGLISH);
    }
}
