package workshop.pubsub;

import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.YearMonth;
import java.time.ZoneId;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Finds parts of a queue's name that stay the same during a check, but not from one deployment to the next. */
final class QueueName {
    /** A host may be called "email". Its name in a queue's then proves nothing. */
    private static final String USUAL_WORDS =
            "lesson03 shop services orders refunds invoices email audit loyalty points queue rabbitmq";

    private QueueName() {}

    static boolean changesBetweenStarts(String name) {
        long pid = ProcessHandle.current().pid();
        YearMonth now = YearMonth.now(ZoneId.systemDefault());
        long startSeconds = ManagementFactory.getRuntimeMXBean().getStartTime() / 1_000;
        String host = hostName();
        String folder = System.getProperty("user.dir");
        return (pid > 99 && name.matches(".*(?<!\\d)" + pid + "(?!\\d).*"))
                || name.matches(".*(?<!\\d)" + now.getYear() + "\\D?0?" + now.getMonthValue() + ".*")
                || name.contains(Long.toString(startSeconds))
                || (folder.length() > 3
                        && (name.contains(folder) || name.contains(Long.toString(Math.abs((long) folder.hashCode())))))
                || (host.length() > 3 && !USUAL_WORDS.contains(host) && name.contains(host));
    }

    /** Empty if it is not known at once. On some machines the look-up takes seconds. */
    private static String hostName() {
        return CompletableFuture.supplyAsync(() -> {
                    try {
                        return InetAddress.getLocalHost().getHostName();
                    } catch (UnknownHostException e) {
                        return "";
                    }
                })
                .completeOnTimeout("", 100, TimeUnit.MILLISECONDS)
                .join();
    }
}
