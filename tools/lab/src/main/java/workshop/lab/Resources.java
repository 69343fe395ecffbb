package workshop.lab;

import com.rabbitmq.client.Connection;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;

/** Things to close later, the newest first. */
final class Resources implements AutoCloseable {
    private final Deque<AutoCloseable> open = new ConcurrentLinkedDeque<>();

    <T extends AutoCloseable> T add(T resource) {
        open.push(resource instanceof Connection connection ? () -> connection.abort(500) : resource);
        return resource;
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable resource = open.poll(); resource != null; resource = open.poll()) {
            resource.close();
        }
    }
}
