package workshop.cluster;

import com.rabbitmq.http.client.Client;
import com.rabbitmq.http.client.HttpClientException;
import com.rabbitmq.http.client.domain.NodeInfo;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** What is worth waking someone for. An alert's text stays the same for as long as its cause lasts. */
final class Alerts {
    private Alerts() {}

    static Set<String> find(Client api, String vhost, long maxDepth) {
        Set<String> alerts = new TreeSet<>();
        for (NodeInfo node : found(api.getNodes())) {
            if (!node.isRunning()) {
                alerts.add("node " + node.getName() + " is down");
            }
            if (node.isMemoryAlarmActive()) {
                alerts.add("node " + node.getName() + " has a memory alarm");
            }
            if (node.isDiskAlarmActive()) {
                alerts.add("node " + node.getName() + " has a disk alarm");
            }
        }
        for (QueueInfo queue : found(api.getQueues(vhost))) {
            if (queue.getMessagesReady() > maxDepth) {
                alerts.add("queue " + queue.getName() + " has more than " + maxDepth + " messages waiting");
            }
            if (queue.getMessagesReady() > 0 && queue.getConsumerCount() == 0) {
                alerts.add("queue " + queue.getName() + " has messages and no consumers");
            }
        }
        return alerts;
    }

    /** The client returns null for a 404, which must not pass for good news. */
    private static <T> List<T> found(@Nullable List<T> answer) {
        if (answer == null) {
            throw new HttpClientException(404, "Not Found");
        }
        return answer;
    }
}
