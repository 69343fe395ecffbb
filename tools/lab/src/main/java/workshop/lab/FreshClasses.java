package workshop.lab;

import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Loads an answer's package again, so that its static fields start afresh. */
final class FreshClasses {
    private final Map<String, ClassLoader> loaderByPackage = new HashMap<>();

    /** See {@link Life#load}. */
    <T> T behind(Class<T> methods, Class<?> answer, Object[] constructorArguments) {
        Calls calls = new Calls(reload(answer), constructorArguments);
        return methods.cast(Proxy.newProxyInstance(
                methods.getClassLoader(),
                new Class<?>[] {methods},
                (proxy, method, arguments) -> calls.call(method, arguments)));
    }

    private synchronized Class<?> reload(Class<?> type) {
        try {
            return loaderByPackage
                    .computeIfAbsent(type.getPackageName(), name -> loaderFor(type))
                    .loadClass(type.getName());
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    private static ClassLoader loaderFor(Class<?> type) {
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
        return new URLClassLoader(type.getClassLoader().getName(), code, allButItsPackage);
    }

    /** Calls on a class that the caller's code cannot name, since it comes from another loader. */
    private static final class Calls {
        private final Class<?> type;
        private final Object[] constructorArguments;
        private @Nullable Object instance;

        Calls(Class<?> type, Object[] constructorArguments) {
            this.type = type;
            this.constructorArguments = constructorArguments;
        }

        @Nullable
        Object call(Method wanted, Object @Nullable [] arguments) throws Throwable {
            try {
                Method method = type.getMethod(wanted.getName(), wanted.getParameterTypes());
                return method.invoke(Modifier.isStatic(method.getModifiers()) ? null : instance(), arguments);
            } catch (InvocationTargetException e) {
                throw e.getTargetException();
            } catch (NoSuchMethodException | IllegalArgumentException e) {
                throw new AssertionError(
                        "Cannot call " + type.getSimpleName() + "." + wanted.getName()
                                + ". Keep the starter's constructor and public methods as they were.",
                        e);
            }
        }

        private synchronized Object instance() throws ReflectiveOperationException {
            if (instance == null) {
                Constructor<?> constructor = Stream.of(type.getConstructors())
                        .filter(each -> each.getParameterCount() == constructorArguments.length)
                        .findFirst()
                        .orElseThrow(NoSuchMethodException::new);
                instance = constructor.newInstance(constructorArguments);
            }
            return instance;
        }
    }
}
