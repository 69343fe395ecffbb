package workshop.view;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.BindException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import workshop.lab.Sandbox;
import workshop.lab.journal.Journal;
import workshop.lab.server.Node;
import workshop.view.scene.Scene;
import workshop.view.scene.Survey;

/** Follows a journal as it is written, and serves its page. */
public final class LivePage implements AutoCloseable {
    public static final int USUAL_PORT = 15_700;

    private static final int STEPS_KEPT = 5_000;
    private static final int STEPS_PER_SECOND = 1_000;
    private static final int TICK_MILLIS = 20;
    private static final int SURVEY_MILLIS = 500;

    private final List<Node> nodes;
    private final Journal journal;
    private final Scene scene;
    private final PageServer server;
    private final ScheduledExecutorService timers = Executors.newScheduledThreadPool(2, LivePage::daemon);

    /** The page of {@code ./workshop up}: every virtual host, with buttons. If the port is taken, it uses a free one. */
    static LivePage withControls(int port, List<Node> nodes, Journal journal, Controls controls) throws IOException {
        return new LivePage(port, "Live", nodes, journal, node -> Survey.of(node.management()), controls);
    }

    /** The page of a story, which has not begun yet. */
    public static LivePage ofStory(int port, String title, Sandbox lab) throws IOException {
        lab.journalEverything();
        return new LivePage(
                port, title, lab.nodes(), lab.journal(), node -> Survey.of(node.management(), lab.vhost()), null);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // they run until close
    private LivePage(
            int port,
            String title,
            List<Node> nodes,
            Journal journal,
            Function<Node, Survey> survey,
            @Nullable Controls controls)
            throws IOException {
        this.nodes = nodes;
        this.journal = journal;
        scene = new Scene(nodes.stream().map(Node::name).toList(), STEPS_KEPT, STEPS_PER_SECOND);
        server = serve(port, scene, title, controls);
        journal.addListener(event -> {
            if (!timers.isShutdown()) {
                withoutHarm(() -> scene.follow(event));
            }
        });
        timers.scheduleWithFixedDelay(
                () -> withoutHarm(() -> scene.tick(journal.nanos())), 0, TICK_MILLIS, MILLISECONDS);
        survey(survey); // or an early message to a stored queue would look unroutable
        timers.scheduleWithFixedDelay(() -> survey(survey), SURVEY_MILLIS, SURVEY_MILLIS, MILLISECONDS);
    }

    public String url() {
        return "http://localhost:" + server.port();
    }

    /** Adds a story's own words. */
    public void say(String text) {
        scene.say(text, journal.nanos());
    }

    /** Goes on serving what has happened, but no longer follows the broker. */
    public void stopFollowing() {
        timers.shutdown();
        scene.tick(journal.nanos());
    }

    @Override
    public void close() {
        timers.shutdownNow();
        server.close();
    }

    static Thread daemon(Runnable job) {
        Thread thread = new Thread(job, "page");
        thread.setDaemon(true);
        return thread;
    }

    private static PageServer serve(int port, Scene scene, String title, @Nullable Controls controls)
            throws IOException {
        try {
            return new PageServer(port, scene, title, controls);
        } catch (BindException taken) {
            return new PageServer(0, scene, title, controls);
        }
    }

    private void survey(Function<Node, Survey> survey) {
        try {
            nodes.forEach(Node::noticeDeath);
            long asked = journal.nanos();
            nodes.stream()
                    .filter(Node::isServing)
                    .findFirst()
                    .map(survey)
                    .ifPresent(found -> scene.adopt(found, asked, journal.nanos()));
        } catch (RuntimeException e) { // a node that is struck in mid-call; the next survey will tell
            LoggerFactory.getLogger(LivePage.class).debug("The management API did not answer", e);
        }
    }

    /** A bug in the page must not break the link that it listens on. */
    private static void withoutHarm(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException e) {
            LoggerFactory.getLogger(LivePage.class).error("The page has missed an event", e);
        }
    }
}
