package workshop.routing;

import com.rabbitmq.client.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import workshop.common.Problem;
import workshop.common.Program;

/** Handles the partitions named in the arguments, or all of them, until Ctrl-C. Start a second one as a standby. */
public final class OrderWorker {
    private OrderWorker() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            List<Integer> partitions = args.length == 0
                    ? IntStream.range(0, Partitions.COUNT).boxed().toList()
                    : Stream.of(args).map(OrderWorker::partition).distinct().toList();
            try (Connection connection = broker.connectConsumer("lesson04 order worker")) {
                List<PartitionConsumer> consumers = new ArrayList<>();
                for (int partition : partitions) {
                    consumers.add(new PartitionConsumer(connection.createChannel(), partition, OrderWorker::handle));
                }
                System.out.println("Waiting on partitions " + partitions + " as process "
                        + ProcessHandle.current().pid() + ". Ctrl-C hands them over.");
                try {
                    while (Program.stillRunningAfter(Duration.ofMillis(200))) {
                        consumers.forEach(PartitionConsumer::requireRunning);
                    }
                } finally {
                    for (PartitionConsumer consumer : consumers) {
                        consumer.close();
                    }
                }
            }
        });
    }

    private static void handle(String event) {
        LockSupport.parkNanos(Duration.ofMillis(300).toNanos()); // stands for the work
        System.out.println("Done: " + event);
    }

    private static int partition(String text) {
        if (!text.matches("\\d{1,9}") || Integer.parseInt(text) >= Partitions.COUNT) {
            throw new Problem(
                    "There is no partition '" + text + "'.", "give numbers from 0 to " + (Partitions.COUNT - 1));
        }
        return Integer.parseInt(text);
    }
}
