package workshop.lab;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import java.io.IOException;
import java.time.Duration;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import workshop.lab.answer.Clock;
import workshop.lab.answer.Program;
import workshop.lab.journal.Event;
import workshop.lab.server.LabException;

/**
 * One run of an answer, from its start to a crash. It acts like a process of its own, and starts far sooner than a JVM.
 *
 * <p>A crash throws nothing, so no {@code catch} or {@code finally} runs: the answer's links are cut for good, and any of
 * its threads that reaches a {@link #step} stays there. The next life loads the answer's classes again.
 */
public final class Life implements AutoCloseable {
    /** The message of the error that ends a crashed life's threads after the test. It is no fault of the answer. */
    public static final String UNWINDING = "This thread belongs to a program that has crashed.";

    /** What the answer does in this life. */
    public interface Job {
        void run(Life life) throws Exception;
    }

    private final Sandbox lab;
    private final Network network;
    private final int fatalStep;
    private final AtomicInteger steps = new AtomicInteger();
    private final AtomicBoolean dead = new AtomicBoolean();
    private final Deque<AutoCloseable> closedByTheSystem = new ConcurrentLinkedDeque<>();
    private final CompletableFuture<Boolean> crashed = new CompletableFuture<>();
    private final CompletableFuture<Boolean> testIsOver = new CompletableFuture<>();
    private final Clock clock = new Clock();
    private final Map<String, Program> programByPackage = new ConcurrentHashMap<>();

    /** A life that only {@link #crash} ends. */
    public Life(Sandbox lab) {
        this(lab, 0);
    }

    Life(Sandbox lab, int fatalStep) {
        this.lab = lab;
        this.fatalStep = fatalStep;
        network = lab.newNetwork();
        network.before(event -> isStep(event) && steps.incrementAndGet() == fatalStep, () -> crash(""));
        lab.closeLater(this);
    }

    /** Its own links. All that the answer opens must go through them. */
    public Network network() {
        return network;
    }

    public String url() {
        return lab.url(network);
    }

    public ConnectionFactory factory() {
        return lab.factory(network.link().port());
    }

    public Channel channel() throws IOException, TimeoutException {
        return factory().newConnection("the program").createChannel();
    }

    /**
     * The answer as a new process has it, with nothing left in the static fields of its package. Each method of the
     * interface calls the answer's method of the same name. For methods that are not static, the answer is first
     * constructed from the arguments.
     */
    public <T> T load(Class<T> methods, Class<?> answer, Object... constructorArguments) {
        return programByPackage
                .computeIfAbsent(answer.getPackageName(), name -> new Program(answer, clock))
                .sibling(answer)
                .behind(methods, constructorArguments);
    }

    /** The time as the loaded answer sees it. */
    public Clock clock() {
        return clock;
    }

    /** Has a crash close it, as the system closes the files and sockets of a dead process. */
    public <T extends AutoCloseable> T closeAtCrash(T resource) {
        closedByTheSystem.push(resource);
        return resource;
    }

    /**
     * A moment at which {@link Crashes} may end this life, such as "before the work on task 3". Call it before and after
     * each effect that the check hands to the answer. After a crash it never returns.
     */
    public void step(String moment) {
        network.each(Link::catchUp); // what the answer has sent counts first
        if (steps.incrementAndGet() == fatalStep) {
            crash(moment);
        }
        stayIfDead();
    }

    /** A crash on the answer's own thread, at this very point. It never returns. */
    public void crashHere(String moment) {
        crash(moment);
        stayIfDead();
    }

    /** A crash, caused from outside the answer's threads. RabbitMQ acts on all that it had got by then. */
    public void crash(String moment) {
        network.each(Link::catchUp);
        if (dead.getAndSet(true)) {
            return;
        }
        lab.journal.fault(("the program crashes " + moment).strip());
        network.each(Link::refuseNewConnections);
        network.each(link -> link.wires.forEach(Wire::cutOnceHandled));
        try {
            for (AutoCloseable resource : closedByTheSystem) {
                resource.close();
            }
            crashed.complete(true);
        } catch (Exception e) {
            crashed.completeExceptionally(new LabException("Could not close a resource at a crash: " + e, e));
        }
    }

    public boolean hasCrashed() {
        return dead.get();
    }

    /** Runs the job on a thread of its own. True if it returned, false if this life crashed first. Throws what it throws. */
    public boolean run(Job job) throws Exception {
        CompletableFuture<Boolean> ended = new CompletableFuture<>();
        Thread thread = new Thread(
                () -> {
                    try {
                        job.run(this);
                        ended.complete(true);
                    } catch (Throwable e) {
                        ended.completeExceptionally(e);
                    }
                },
                "answer");
        thread.setDaemon(true);
        thread.start();
        var unused = testIsOver.thenRun(thread::interrupt);
        try {
            CompletableFuture.anyOf(ended.exceptionally(e -> false), crashed).get();
            network.each(Link::catchUp); // its last ack may be the fatal step
            if (!hasCrashed()) {
                return ended.get();
            }
            crashed.get();
            network.each(Link::catchUp);
            return false;
        } catch (ExecutionException e) {
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof Exception cause ? cause : e;
        } catch (InterruptedException timeIsUp) {
            timeIsUp.setStackTrace(thread.getStackTrace());
            throw timeIsUp;
        }
    }

    /** For a job that waits while consumers work: {@link Wait#upTo}, except that after a crash it never returns. */
    public boolean await(Duration limit, Callable<Boolean> condition) {
        boolean cameTrue = Wait.upTo(limit, () -> hasCrashed() || condition.call());
        stayIfDead();
        return cameTrue;
    }

    int steps() {
        return steps.get();
    }

    /** Lets the threads of a crashed life unwind. The verdict is in by now, and their links stay down. */
    @Override
    public void close() {
        testIsOver.complete(true);
    }

    private void stayIfDead() {
        if (hasCrashed()) {
            testIsOver.join();
            throw new AssertionError(UNWINDING);
        }
    }

    /** Each of these is a moment too: the program has written it, and it has not left the machine yet. */
    private static boolean isStep(Event event) {
        return switch (event.kind()) {
            case PUBLISH, ACK, REJECT -> event.isFromClient();
            default -> false;
        };
    }
}
