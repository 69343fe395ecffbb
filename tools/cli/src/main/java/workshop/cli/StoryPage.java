package workshop.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import workshop.lab.Narration;
import workshop.lab.Sandbox;
import workshop.view.LivePage;

/** The page of {@code ./workshop run NN --view}. It is served from when the story gets its broker. */
final class StoryPage {
    private volatile @Nullable LivePage page;

    StoryPage(String title) {
        Sandbox.watchWith(lab -> {
            try {
                LivePage opened = LivePage.ofStory(LivePage.USUAL_PORT, title, lab);
                page = opened;
                Narration.alsoTell(opened::say);
                lab.beforeClosing(opened::stopFollowing);
                System.out.println("Open " + opened.url() + " to watch the story.");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** A story takes seconds, and the page plays it slowly. */
    void serveUntilQuit() throws InterruptedException {
        LivePage opened = page;
        if (opened != null) {
            System.out.println("The story stays at " + opened.url() + " until you press q.");
            CountDownLatch quit = new CountDownLatch(1);
            Terminal.onKey(key -> {
                if (key == 'q') {
                    quit.countDown();
                }
            });
            quit.await();
        }
    }
}
