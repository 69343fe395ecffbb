package workshop.cli.judge;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import workshop.cli.course.Servers;
import workshop.lab.Lab;
import workshop.lab.server.LabException;

/** Starts the lab's servers in the background. That may include a pull or an installation. */
public final class Boot {
    private final List<CompletableFuture<Void>> servers = new ArrayList<>();

    public Boot(Servers needed) {
        if (needed.nodes() > 0) {
            start(() -> Lab.rabbit(needed.nodes()));
        }
        if (needed.redis()) {
            start(Lab::redis);
        }
        if (needed.postgres()) {
            start(Lab::postgres);
        }
    }

    /** Waits for them. Whatever stops one is a fault of the machine, never of an answer. */
    public Optional<Verdict> awaitFailure() {
        try {
            servers.forEach(CompletableFuture::join);
            return Optional.empty();
        } catch (CompletionException e) {
            String why = e.getCause() instanceof LabException cause
                    ? String.valueOf(cause.getMessage())
                    : "The servers did not start: " + e.getCause();
            return Optional.of(new Verdict(Verdict.Kind.COULD_NOT_RUN, why));
        }
    }

    private void start(Runnable server) {
        servers.add(CompletableFuture.runAsync(server, job -> {
            Thread thread = new Thread(job, "boot");
            thread.setDaemon(true);
            thread.start();
        }));
    }
}
