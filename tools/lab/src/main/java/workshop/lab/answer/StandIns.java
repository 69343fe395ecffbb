package workshop.lab.answer;

import static java.lang.StackWalker.Option.RETAIN_CLASS_REFERENCE;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Program} calls in place of the methods with the same names. The first parameter is the object that it
 * called, if the method is not static.
 */
public final class StandIns {
    private static final StackWalker STACK = StackWalker.getInstance(RETAIN_CLASS_REFERENCE);
    private static final List<String> HOST_VARIABLES = List.of("HOSTNAME", "COMPUTERNAME", "POD_NAME");

    private StandIns() {}

    /** Not UTF-8, so that an answer which names no charset fails wherever its check runs. */
    public static Charset defaultCharset() {
        return StandardCharsets.ISO_8859_1;
    }

    /** A large server, so that a limit which grows with the machine gets the same verdict everywhere. */
    public static int availableProcessors(Runtime unused) {
        return 64;
    }

    public static InetAddress getLocalHost() throws UnknownHostException {
        return InetAddress.getByAddress(
                loader().hostName, InetAddress.getLoopbackAddress().getAddress());
    }

    public static Map<String, String> getenv() {
        Map<String, String> variables = new HashMap<>(System.getenv());
        HOST_VARIABLES.forEach(name -> variables.put(name, loader().hostName));
        return variables;
    }

    public static @Nullable String getenv(String name) {
        return getenv().get(name);
    }

    public static long nanoTime() {
        return System.nanoTime() + clock().skippedNanos();
    }

    public static long currentTimeMillis() {
        return now().toEpochMilli();
    }

    public static Instant now() {
        return Instant.now().plusNanos(clock().skippedNanos());
    }

    public static void sleep(long millis) throws InterruptedException {
        sleep(MILLISECONDS, millis);
    }

    public static void sleep(TimeUnit unit, long time) throws InterruptedException {
        if (clock().takeInterrupt()) {
            throw new InterruptedException("sleep interrupted");
        }
        Thread.sleep(NANOSECONDS.toMillis(clock().pause(unit.toNanos(time))));
    }

    public static void parkNanos(long nanos) {
        LockSupport.parkNanos(clock().pause(nanos));
    }

    @SuppressWarnings("WaitNotInLoop") // the loop is the caller's
    public static void wait(Object monitor, long millis) throws InterruptedException {
        monitor.wait(limitInMillis(millis));
    }

    public static boolean waitForConfirms(Channel channel, long millis) throws InterruptedException, TimeoutException {
        return channel.waitForConfirms(limitInMillis(millis));
    }

    /** When hurried it leaves the channel open, because closing it over a silent link takes ten seconds. */
    public static void waitForConfirmsOrDie(Channel channel, long millis)
            throws IOException, InterruptedException, TimeoutException {
        long limit = limitInMillis(millis);
        if (limit == millis) {
            channel.waitForConfirmsOrDie(millis);
        } else if (!channel.waitForConfirms(limit)) {
            throw new IOException("nacks received");
        }
    }

    /** For the delay of a job that is scheduled. */
    public static long pauseInNanos(long time, TimeUnit unit) {
        return clock().pause(unit.toNanos(time));
    }

    /** For each other method whose last parameters are a time and its unit, such as that of a latch or a semaphore. */
    public static long limitInNanos(long time, TimeUnit unit) {
        return clock().limit(unit.toNanos(time));
    }

    /** Runs before a method of a map, and does not replace it. */
    public static void enterMap(Object map, boolean isPut) {
        if (SharedMaps.isPlain(map)) {
            loader().maps.enter((Map<?, ?>) map, isPut);
        }
    }

    private static long limitInMillis(long millis) {
        return NANOSECONDS.toMillis(limitInNanos(millis, MILLISECONDS));
    }

    private static Clock clock() {
        return loader().clock;
    }

    /** The loader of the program that called. */
    private static StandInLoader loader() {
        return STACK.walk(
                frames -> frames.map(frame -> frame.getDeclaringClass().getClassLoader())
                        .filter(StandInLoader.class::isInstance)
                        .map(StandInLoader.class::cast)
                        .findFirst()
                        .orElseThrow());
    }
}
