package workshop.durability;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import workshop.lab.Link;
import workshop.lab.Sandbox;

/** A channel to the real broker, whose answers stop arriving after a given number of publishes. */
final class SilentBroker {
    /** Later waits are real, so that a caller who simply waits again comes to rest. */
    private static final int MOST_TIMEOUTS = 100;

    private final AtomicInteger published = new AtomicInteger();
    private final AtomicInteger timeouts = new AtomicInteger();
    private final int answered;
    private final Link link;
    private final Channel channel;

    SilentBroker(Sandbox lab, int answered) throws Exception {
        this.answered = answered;
        link = lab.link();
        ConnectionFactory factory = lab.factory(link.port());
        factory.setTrafficListener(Fixtures.beforeEachPublish(() -> {
            if (published.get() >= answered) {
                link.swallowReplies();
            }
            return published.incrementAndGet();
        }));
        channel = factory.newConnection().createChannel();
    }

    Channel channel() {
        return channel;
    }

    /** The same channel. Once the broker is silent, a wait for confirms that has a time limit reaches it at once. */
    Channel impatientChannel() {
        InvocationHandler handler = (self, method, arguments) -> {
            boolean timedWait =
                    method.getName().startsWith("waitForConfirms") && arguments != null && (long) arguments[0] != 0;
            if (timedWait && unanswered() > 0 && timeouts.incrementAndGet() <= MOST_TIMEOUTS) {
                throw new TimeoutException("No confirm came in time");
            }
            try {
                return method.invoke(channel, arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return (Channel)
                Proxy.newProxyInstance(Channel.class.getClassLoader(), new Class<?>[] {Channel.class}, handler);
    }

    /** How many messages were published into the silence. */
    int unanswered() {
        return Math.max(0, published.get() - answered);
    }

    boolean hasTimedOut() {
        return timeouts.get() > 0;
    }

    void cut() {
        link.cut();
    }
}
