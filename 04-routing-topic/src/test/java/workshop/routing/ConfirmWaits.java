package workshop.routing;

import com.rabbitmq.client.Channel;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicInteger;
import workshop.lab.Sandbox;

/** A real channel, except that its n-th wait for a confirm ends at once with an exception. */
final class ConfirmWaits {
    private final Thread caller = Thread.currentThread();
    private final AtomicInteger waits = new AtomicInteger();
    private final Sandbox lab;
    private final int nth;
    private final Exception end;
    private volatile boolean oneHadNoLimit;
    private volatile boolean lastWasBrokenOff;

    ConfirmWaits(Sandbox lab, int nth, Exception end) {
        this.lab = lab;
        this.nth = nth;
        this.end = end;
    }

    Channel channel() throws Exception {
        Channel real = lab.channel();
        return (Channel) Proxy.newProxyInstance(
                Channel.class.getClassLoader(), new Class<?>[] {Channel.class}, (proxy, method, arguments) -> {
                    if (method.getName().startsWith("waitForConfirms")) {
                        beginWait(/* hasLimit= */ arguments != null && !arguments[0].equals(0L));
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getTargetException();
                    }
                });
    }

    /** Only the caller's thread counts: an answer may wait on another, and keep the time itself. */
    boolean oneHadNoLimit() {
        return oneHadNoLimit;
    }

    boolean lastWasBrokenOff() {
        return lastWasBrokenOff;
    }

    private void beginWait(boolean hasLimit) throws Exception {
        if (!hasLimit && Thread.currentThread().equals(caller)) {
            oneHadNoLimit = true;
        }
        lastWasBrokenOff = waits.incrementAndGet() == nth && hasLimit;
        if (lastWasBrokenOff) {
            lab.journal().fault("the wait for the confirm " + end.getMessage());
            throw end;
        }
    }
}
