package workshop.cli.judge;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A freshly compiled class, and what it needs beyond this program's own class path. */
public record Compiled(String className, List<Path> classPath) {
    static final String LOADER = "lesson";

    /** Loads it in a loader of its own, which also becomes this thread's. */
    public Class<?> load() throws IOException, ClassNotFoundException {
        return load(classPath, Compiled.class.getClassLoader());
    }

    private Class<?> load(List<Path> entries, ClassLoader parent) throws IOException, ClassNotFoundException {
        List<URL> urls = new ArrayList<>();
        for (Path entry : entries) {
            urls.add(entry.toUri().toURL());
        }
        ClassLoader loader = new URLClassLoader(LOADER, urls.toArray(URL[]::new), parent);
        Thread.currentThread().setContextClassLoader(loader);
        return loader.loadClass(className);
    }

    public boolean hasMain() throws IOException, ClassNotFoundException {
        return Stream.of(load().getMethods())
                .anyMatch(method -> method.getName().equals("main"));
    }

    public void runMain(List<String> arguments) throws Exception {
        runMain(load(), arguments);
    }

    /** With one loader for this program's libraries and its own, so that each of them can use all the others. */
    public void runMainInOneLoader(List<String> arguments) throws Exception {
        Stream<Path> own = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(Path::of);
        runMain(load(Stream.concat(own, classPath.stream()).toList(), ClassLoader.getPlatformClassLoader()), arguments);
    }

    private static void runMain(Class<?> main, List<String> arguments) throws Exception {
        try {
            main.getMethod("main", String[].class).invoke(null, (Object) arguments.toArray(String[]::new));
        } catch (InvocationTargetException e) {
            throw e.getTargetException() instanceof Exception cause ? cause : e;
        }
    }
}
