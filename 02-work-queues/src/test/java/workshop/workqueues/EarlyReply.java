package workshop.workqueues;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.NoOpMetricsCollector;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import workshop.lab.Call;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Lets {@code basicPublish} return only once its reply has been handled, as when a busy machine holds up the thread. */
final class EarlyReply {
    /** For a desk whose callback waits for a lock that it holds while it publishes. */
    private static final Duration LONGEST = Duration.ofSeconds(2);

    private final ThreadPoolExecutor callbacks =
            new ThreadPoolExecutor(1, 1, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
    private final CompletableFuture<Boolean> publishMayReturn = new CompletableFuture<>();
    private final ConnectionFactory factory;

    EarlyReply(Sandbox lab) {
        lab.closeLater(callbacks::shutdown);
        lab.closeLater(() -> publishMayReturn.complete(true));
        factory = lab.factory();
        factory.setSharedExecutor(callbacks);
        factory.setMetricsCollector(new NoOpMetricsCollector() {
            @Override
            public void basicPublish(Channel channel) {
                publishMayReturn.join();
            }
        });
    }

    Channel channel() throws Exception {
        return factory.newConnection().createChannel();
    }

    /** Call it once the request is out. */
    void send(Call.Job reply) throws Exception {
        Future<?> last = callbacks.submit(() -> {});
        Wait.upTo(LONGEST, () -> last.isDone() && callbacks.getActiveCount() == 0);
        long earlier = callbacks.getCompletedTaskCount();
        reply.run();
        Wait.upTo(LONGEST, () -> callbacks.getCompletedTaskCount() > earlier);
        publishMayReturn.complete(true);
    }
}
