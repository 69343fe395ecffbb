package workshop.cli;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.http.client.domain.ExchangeInfo;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.ScanIteration;
import workshop.cli.course.Catalogue;
import workshop.cli.course.Course;
import workshop.cli.course.Lesson;
import workshop.common.Broker;
import workshop.common.Diagnosis;
import workshop.common.Redis;

@Command(
        name = "reset",
        description = "Delete a lesson's queues and exchanges at RABBITMQ_URL, and its keys at REDIS_URL.")
final class Reset implements Callable<Integer> {
    @Parameters(paramLabel = "LESSON", description = "Such as 06. Only names that start with 'lesson06.' are deleted.")
    String lessonName = "";

    @Override
    public Integer call() throws Exception {
        Lesson lesson = Course.find().lesson(lessonName);
        Catalogue catalogue = lesson.catalogue();
        String prefix = "lesson" + lesson.number() + ".";
        Broker broker = Broker.fromEnvironment();
        try (Connection connection = broker.connectPublisher("workshop reset")) {
            deleteTopology(broker, connection.createChannel(), prefix);
            if (catalogue.redis()) {
                deleteKeys(prefix);
            }
        } catch (IOException | RuntimeException e) {
            throw Diagnosis.of(e, broker).orElseThrow(() -> e);
        }
        System.out.println("Lesson " + lesson.number() + " is reset.");
        catalogue.resetKeeps().ifPresent(data -> System.out.println("Kept: " + data + "."));
        System.out.println("Kept: the broker's policies, and your answers.");
        return 0;
    }

    /** AMQP cannot list, so the names come from the management API. */
    private static void deleteTopology(Broker broker, Channel channel, String prefix) throws IOException {
        String vhost = broker.factory().getVirtualHost();
        for (QueueInfo queue : ManagementApi.ask(broker, api -> List.copyOf(api.getQueues(vhost)))) {
            if (queue.getName().startsWith(prefix) && queue.isExclusive()) {
                System.out.println("Left queue " + queue.getName() + ", which ends with the program that uses it.");
            } else if (queue.getName().startsWith(prefix)) {
                channel.queueDelete(queue.getName());
                System.out.println("Deleted queue " + queue.getName());
            }
        }
        for (ExchangeInfo exchange : ManagementApi.ask(broker, api -> List.copyOf(api.getExchanges(vhost)))) {
            if (exchange.getName().startsWith(prefix)) {
                channel.exchangeDelete(exchange.getName());
                System.out.println("Deleted exchange " + exchange.getName());
            }
        }
    }

    private static void deleteKeys(String prefix) {
        try (RedisClient redis = Redis.fromEnvironment()) {
            long deleted = 0;
            for (ScanIteration scan = redis.scanIteration(1_000, prefix + "*"); !scan.isIterationCompleted(); ) {
                String[] keys = scan.nextBatchList().toArray(String[]::new);
                deleted += keys.length == 0 ? 0 : redis.unlink(keys);
            }
            System.out.println("Deleted " + deleted + " Redis keys");
        }
    }
}
