package workshop.common;

import com.rabbitmq.client.Connection;
import com.rabbitmq.client.impl.AMQConnection;
import com.rabbitmq.client.impl.StrictExceptionHandler;
import com.rabbitmq.client.impl.recovery.AutorecoveringConnection;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Hears what fails on the client's own threads, where no caller can catch it. */
final class ClientErrors extends StrictExceptionHandler {
    /** Completes with a failure that reconnecting cannot mend. */
    final CompletableFuture<Throwable> fatal = new CompletableFuture<>();

    final CancelWatch cancels = new CancelWatch();
    volatile @Nullable AutorecoveringConnection recovering;
    private String lastWarning = "";

    @Override
    public void handleUnexpectedConnectionDriverException(Connection connection, Throwable e) {
        super.handleUnexpectedConnectionDriverException(connection, e);
        ((AMQConnection) connection).getFrameHandler().close(); // frees a write that is stuck on a dead broker
    }

    @Override
    protected void log(String message, Throwable e) {
        if (Diagnosis.shows(e, "OutOfMemoryError|\\.AuthenticationFailureException")) {
            fatal.complete(e);
        }
        // Subscription, ConfirmedPublisher and Program each say in their own words that a connection is lost.
        if (!Diagnosis.shows(e, "SocketException|EOFException|AlreadyClosedException")) {
            warn(message, e);
        }
    }

    /** A broker that lets us in and then hangs up with an error would otherwise be asked forty times a second. */
    long millisBeforeRecovery(int failures) {
        Connection lost = recovering;
        return Outage.backOffMillis(lost != null && Diagnosis.refusal(lost.getCloseReason()) != null ? 5 : failures);
    }

    /** Says the same thing at most once a minute. */
    synchronized void warn(String message, Throwable e) {
        String warning = Instant.now().truncatedTo(ChronoUnit.MINUTES) + Diagnosis.detail(e);
        if (!warning.equals(lastWarning)) {
            lastWarning = warning;
            LoggerFactory.getLogger(getClass()).warn("{}: {}", message, Diagnosis.detail(e), Diagnosis.ifBug(e));
        }
    }
}
