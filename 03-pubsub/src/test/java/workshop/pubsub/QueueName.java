package workshop.pubsub;

import java.lang.management.ManagementFactory;
import java.time.YearMonth;
import java.time.ZoneId;

/** Finds parts of a queue's name that stay the same during a check, but not from one deployment to the next. */
final class QueueName {
    private QueueName() {}

    static boolean changesBetweenStarts(String name) {
        long pid = ProcessHandle.current().pid();
        YearMonth now = YearMonth.now(ZoneId.systemDefault());
        long startSeconds = ManagementFactory.getRuntimeMXBean().getStartTime() / 1_000;
        String folder = System.getProperty("user.dir");
        return (pid > 99 && name.matches(".*(?<!\\d)" + pid + "(?!\\d).*"))
                || name.matches(".*(?<!\\d)" + now.getYear() + "\\D?0?" + now.getMonthValue() + ".*")
                || name.contains(Long.toString(startSeconds))
                || (folder.length() > 3
                        && (name.contains(folder) || name.contains(Long.toString(Math.abs((long) folder.hashCode())))));
    }
}
