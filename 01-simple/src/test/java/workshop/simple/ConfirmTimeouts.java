package workshop.simple;

import com.rabbitmq.client.AddressResolver;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.junit.platform.commons.support.ReflectionSupport;

/** Real connections, on which a timed wait for confirms can run out at once. So no check has to sit through it. */
final class ConfirmTimeouts extends ConnectionFactory {
    private final ConnectionFactory real;
    private final BooleanSupplier confirmIsLate;
    private volatile boolean hasTimedOut;
    private volatile boolean hasWaitedWithoutLimit;

    ConfirmTimeouts(ConnectionFactory real, BooleanSupplier confirmIsLate) {
        this.real = real;
        this.confirmIsLate = confirmIsLate;
    }

    boolean hasTimedOut() {
        return hasTimedOut;
    }

    boolean hasWaitedWithoutLimit() {
        return hasWaitedWithoutLimit;
    }

    /** Every other {@code newConnection} ends up here. */
    @Override
    public Connection newConnection(ExecutorService executor, AddressResolver ignored, String name)
            throws IOException, TimeoutException {
        return wrap(Connection.class, real.newConnection(executor, name));
    }

    private <T> T wrap(Class<T> type, T target) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getName().startsWith("waitForConfirms")) {
                if (arguments == null || arguments[0].equals(0L)) {
                    hasWaitedWithoutLimit = true;
                } else if (confirmIsLate.getAsBoolean()) {
                    hasTimedOut = true;
                    throw new TimeoutException();
                }
            }
            Object result =
                    ReflectionSupport.invokeMethod(method, target, arguments == null ? new Object[0] : arguments);
            return result instanceof Channel channel ? wrap(Channel.class, channel) : result;
        };
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
