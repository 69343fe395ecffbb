package workshop.workqueues.exercise;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.function.Consumer;
import workshop.common.Subscription;
import workshop.workqueues.Task;
import workshop.workqueues.Tasks;

/** A worker that prints shipping labels, for you to write. */
public final class Labeller {
    private Labeller() {}

    /**
     * Gives each task in {@link Tasks#QUEUE} to {@code work}, and returns its subscription at once.
     *
     * <ul>
     *   <li>It may start before any producer has.
     *   <li>It holds {@code prefetch} tasks when that many are waiting, and never more.
     *   <li>A crash loses no task, and repeats none but the one in hand.
     *   <li>An {@link IllegalArgumentException}, from {@code work} or from {@link Task#from}, means that the task can
     *       never succeed. It goes to {@link Tasks#FAILED} with no second try.
     *   <li>After any other exception the task gets at least a second try, also if it has come back after a crash.
     *   <li>A task that always throws, even a {@link StackOverflowError}, ends in {@link Tasks#FAILED} too.
     *   <li>No such failure stops the worker. The broker moves the failed tasks: the worker publishes nothing.
     * </ul>
     */
    public static Subscription consume(Channel channel, int prefetch, Consumer<Task> work) throws IOException {
        // TODO: write the worker.
        throw new UnsupportedOperationException("consume is not written yet");
    }
}
