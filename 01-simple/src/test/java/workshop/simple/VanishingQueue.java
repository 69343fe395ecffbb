package workshop.simple;

import com.rabbitmq.client.Channel;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.AtomicBoolean;

/** Someone who deletes a queue at the worst moment: after it was declared, and just before a publish. */
final class VanishingQueue {
    private VanishingQueue() {}

    /** The same real channel, except that the queue is deleted before the first publish on it. */
    static Channel beforeFirstPublish(Channel channel, String queue) {
        AtomicBoolean first = new AtomicBoolean(true);
        return (Channel) Proxy.newProxyInstance(
                Channel.class.getClassLoader(), new Class<?>[] {Channel.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("basicPublish") && first.getAndSet(false)) {
                        channel.queueDelete(queue);
                    }
                    try {
                        return method.invoke(channel, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
