package workshop.lab.server;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static workshop.lab.server.ContainerHost.docker;

import com.github.dockerjava.api.command.PullImageResultCallback;
import com.github.dockerjava.api.exception.NotFoundException;
import com.github.dockerjava.api.model.PullResponseItem;
import com.github.dockerjava.api.model.ResponseItem.ProgressDetail;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.testcontainers.images.ImagePullPolicy;
import org.testcontainers.utility.DockerImageName;
import org.testcontainers.utility.TestcontainersConfiguration;

/**
 * Pulls a missing image in Testcontainers' place, which would retry for minutes in silence. This shows progress, takes
 * as long as data keeps coming, and fails at once with the cause. testcontainers.properties names it.
 */
public final class Puller implements ImagePullPolicy {
    @Override
    public boolean shouldPull(DockerImageName image) {
        try {
            docker().inspectImageCmd(image.asCanonicalNameString()).exec();
        } catch (NotFoundException missing) {
            Download.run(image.asCanonicalNameString(), "with Docker", download -> pull(image, download));
        }
        return false;
    }

    private static void pull(DockerImageName image, Download download) {
        int patience = TestcontainersConfiguration.getInstance().getImagePullPauseTimeout();
        try (Progress progress = new Progress()) {
            docker().pullImageCmd(image.getUnversionedPart())
                    .withTag(image.getVersionPart())
                    .exec(progress);
            while (!progress.ended) {
                if (NANOSECONDS.toSeconds(System.nanoTime() - progress.lastNews) >= patience) {
                    throw new IOException(
                            "nothing came for " + patience + " s, the limit of TESTCONTAINERS_PULL_PAUSE_TIMEOUT");
                }
                download.pause(progress.megabytes() + " MB");
            }
            progress.awaitCompletion(); // throws what the engine has reported
        } catch (IOException | InterruptedException | RuntimeException e) {
            throw LabException.explaining(e, "Docker could not pull " + image, advice(image, e.toString()));
        }
    }

    private static String advice(DockerImageName image, String failure) {
        if (failure.contains("no space left")) {
            return "free some space; docker system df shows what takes it";
        }
        return "go online, or name a mirror in TESTCONTAINERS_HUB_IMAGE_NAME_PREFIX (docs/setup.md#mirrors), or "
                + (image.getRepository().endsWith("ryuk")
                        ? "do without this image: TESTCONTAINERS_RYUK_DISABLED=true"
                        : "do without Docker: WORKSHOP_BACKEND=processes");
    }

    private static final class Progress extends PullImageResultCallback {
        final Map<String, Long> bytesByLayer = new ConcurrentHashMap<>();
        volatile boolean ended;
        volatile long lastNews = System.nanoTime();

        long megabytes() {
            return bytesByLayer.values().stream().mapToLong(Long::longValue).sum() / 1_000_000;
        }

        @Override
        public void onNext(PullResponseItem item) {
            lastNews = System.nanoTime();
            ProgressDetail detail = item.getProgressDetail();
            if (item.getId() != null && detail != null && detail.getCurrent() != null) {
                bytesByLayer.merge(item.getId(), detail.getCurrent(), Math::max);
            }
            super.onNext(item);
        }

        /** Called at the end, after an error too. */
        @Override
        public void close() throws IOException {
            try {
                super.close();
            } finally {
                ended = true;
            }
        }
    }
}
