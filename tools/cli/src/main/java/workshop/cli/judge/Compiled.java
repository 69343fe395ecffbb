package workshop.cli.judge;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A freshly compiled class, and what it needs beyond this program's own class path. */
public record Compiled(String className, List<Path> classPath) {
    static final String LOADER = "lesson";

    /** The folder that it was compiled into. */
    Path classes() {
        return classPath.get(0);
    }

    /** Loads it in a loader of its own, which also becomes this thread's. */
    public Class<?> load() throws IOException, ClassNotFoundException {
        return load(classPath, Compiled.class.getClassLoader());
    }

    private Class<?> load(List<Path> entries, ClassLoader parent) throws IOException, ClassNotFoundException {
        ClassLoader loader = loader(entries, parent);
        Thread.currentThread().setContextClassLoader(loader);
        return loader.loadClass(className);
    }

    private static URLClassLoader loader(List<Path> entries, ClassLoader parent) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path entry : entries) {
            urls.add(entry.toUri().toURL());
        }
        return new URLClassLoader(LOADER, urls.toArray(URL[]::new), parent);
    }

    /** Takes the libraries that it was compiled against. None of its code runs. */
    public boolean hasMain(ClassPath libraries) throws IOException {
        List<Path> entries = libraries.between(classPath, List.of()).entries();
        try (URLClassLoader loader = loader(entries, Compiled.class.getClassLoader())) {
            return Modifier.isStatic(mainOf(loader.loadClass(className)).getModifiers());
        } catch (ClassNotFoundException | NoSuchMethodException e) {
            return false;
        }
    }

    public void runMain(List<String> arguments) throws Exception {
        runMain(load(), arguments);
    }

    /** With one loader for this program's libraries and its own, so that each of them can use all the others. */
    public void runMainInOneLoader(List<String> arguments) throws Exception {
        List<Path> entries = ClassPath.ofCommand().between(List.of(), classPath).entries();
        runMain(load(entries, ClassLoader.getPlatformClassLoader()), arguments);
    }

    private static Method mainOf(Class<?> type) throws NoSuchMethodException {
        Method main = type.getMethod("main", String[].class);
        main.setAccessible(true); // java runs the main of a class that is not public, too
        return main;
    }

    private static void runMain(Class<?> main, List<String> arguments) throws Exception {
        try {
            mainOf(main).invoke(null, (Object) arguments.toArray(String[]::new));
        } catch (InvocationTargetException e) {
            throw e.getTargetException() instanceof Exception cause ? cause : e;
        }
    }
}
