package workshop.lab.answer;

import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** An answer with static fields of its own, on a {@link Clock} that the check controls. */
public final class Program {
    private final StandInLoader loader;
    private final Class<?> type;
    private volatile @Nullable Object instance;

    public Program(Class<?> answer) {
        this(answer, new Clock());
    }

    /** The helpers are classes of the lesson that an answer may leave its waits to. They run on the same clock. */
    public Program(Class<?> answer, Clock clock, Class<?>... helpers) {
        this(new StandInLoader(answer, clock, helpers), answer.getName());
    }

    private Program(StandInLoader loader, String className) {
        this.loader = loader;
        try {
            type = loader.loadClass(className);
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
    }

    public Clock clock() {
        return loader.clock;
    }

    public SharedMaps maps() {
        return loader.maps;
    }

    /** Calls the answer's constructor. Later calls go to that object. */
    public void construct(Object... arguments) throws Exception {
        instance = create(type, arguments);
    }

    /** A further object of the answer's class, which shares the static fields. */
    public Program another(Object... arguments) throws Exception {
        Program other = sibling(type);
        other.construct(arguments);
        return other;
    }

    /** A class of the same package, which shares the static fields. Nothing is constructed yet. */
    public Program sibling(Class<?> answer) {
        return new Program(loader, answer.getName());
    }

    /** An object of a class that is nested in the answer. */
    public Object create(String nested, Object... arguments) throws Exception {
        return create(loader.loadClass(type.getName() + "$" + nested), arguments);
    }

    public @Nullable Object call(String name, Object... arguments) throws Exception {
        Stream<Method> named = methodsCalled(name).filter(each -> each.getParameterCount() == arguments.length);
        Method method = first(named, name);
        return unwrapped(() -> method.invoke(instance, arguments));
    }

    /**
     * Each method of the interface calls the answer's method of the same name and parameters. The first call of one that is
     * not static constructs the answer from the arguments.
     */
    public <T> T behind(Class<T> methods, Object... constructorArguments) {
        return methods.cast(Proxy.newProxyInstance(
                methods.getClassLoader(), new Class<?>[] {methods}, (proxy, wanted, given) -> {
                    List<Class<?>> types = List.of(wanted.getParameterTypes());
                    Method method = first(
                            methodsCalled(wanted.getName())
                                    .filter(each ->
                                            List.of(each.getParameterTypes()).equals(types)),
                            wanted.getName());
                    if (!Modifier.isStatic(method.getModifiers())) {
                        constructOnce(constructorArguments);
                    }
                    return unwrapped(() -> method.invoke(instance, given));
                }));
    }

    private synchronized void constructOnce(Object[] arguments) throws Exception {
        if (instance == null) {
            construct(arguments);
        }
    }

    private Stream<Method> methodsCalled(String name) {
        return Stream.of(type.getMethods()).filter(each -> each.getName().equals(name));
    }

    private static Object create(Class<?> type, Object[] arguments) throws Exception {
        var fitting = Stream.of(type.getConstructors()).filter(each -> each.getParameterCount() == arguments.length);
        return unwrapped(() -> first(fitting, type.getSimpleName()).newInstance(arguments));
    }

    private static <T extends Executable> T first(Stream<T> candidates, String name) {
        return candidates
                .findFirst()
                .orElseThrow(() -> new AssertionError("Cannot call " + name + ". Keep it as the starter declares it."));
    }

    private static <T extends @Nullable Object> T unwrapped(Callable<T> call) throws Exception {
        try {
            return call.call();
        } catch (InvocationTargetException e) {
            if (e.getTargetException() instanceof Error error) {
                throw error;
            }
            throw (Exception) e.getTargetException();
        }
    }
}
