package workshop.lab;

import java.net.URL;
import java.net.URLClassLoader;

/** Imitates the restart of a program by loading its classes again, which is quicker than a new JVM. */
public final class Restart {
    private Restart() {}

    /** The class as a new process would have it, with nothing left in the static fields of its package. */
    public static Class<?> of(Class<?> type) throws ClassNotFoundException {
        ClassLoader allButItsPackage = new ClassLoader(type.getClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                if (name.startsWith(type.getPackageName() + ".")) {
                    throw new ClassNotFoundException(name);
                }
                return super.loadClass(name, resolve);
            }
        };
        URL[] code = {type.getProtectionDomain().getCodeSource().getLocation()};
        return new URLClassLoader(type.getClassLoader().getName(), code, allButItsPackage).loadClass(type.getName());
    }
}
