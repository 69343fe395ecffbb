package workshop.durability.checking;

import java.lang.reflect.Executable;
import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** An answer with static fields of its own, on a {@link Clock} that the check controls. */
public final class Program {
    private final StandInLoader loader;
    private final Class<?> type;
    private Object instance;

    public Program(Class<?> answer) throws ClassNotFoundException {
        loader = new StandInLoader(answer);
        type = loader.loadClass(answer.getName());
    }

    private Program(StandInLoader loader, Class<?> type) {
        this.loader = loader;
        this.type = type;
    }

    public Clock clock() {
        return loader.clock;
    }

    /** Calls the answer's constructor. Later calls go to that object. */
    public void construct(Object... arguments) throws Exception {
        instance = create(type, arguments);
    }

    /** A further object of the answer's class, which shares the static fields. */
    public Program another(Object... arguments) throws Exception {
        Program other = new Program(loader, type);
        other.construct(arguments);
        return other;
    }

    /** An object of a class that is nested in the answer. */
    public Object create(String nested, Object... arguments) throws Exception {
        return create(loader.loadClass(type.getName() + "$" + nested), arguments);
    }

    public Object call(String name, Object... arguments) throws Exception {
        var named = Stream.of(type.getMethods()).filter(each -> each.getName().equals(name));
        return unwrapped(() -> taking(arguments, named, name).invoke(instance, arguments));
    }

    private static Object create(Class<?> type, Object[] arguments) throws Exception {
        return unwrapped(() -> taking(arguments, Stream.of(type.getConstructors()), type.getSimpleName())
                .newInstance(arguments));
    }

    private static <T extends Executable> T taking(Object[] arguments, Stream<T> candidates, String name) {
        return candidates
                .filter(each -> each.getParameterCount() == arguments.length)
                .findFirst()
                .orElseThrow(() -> new AssertionError("Cannot call " + name + ". Keep it as the starter declares it."));
    }

    private static Object unwrapped(Callable<Object> call) throws Exception {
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
