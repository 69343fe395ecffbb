package workshop.cluster;

import com.rabbitmq.http.client.Client;
import com.rabbitmq.http.client.domain.NodeInfo;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.util.Set;
import java.util.TreeSet;

/** What is worth waking someone for. An alert's text stays the same for as long as its cause lasts. */
final class Alerts {
    private Alerts() {}

    static Set<String> find(Client api, String vhost, long maxDepth) {
        Set<String> alerts = new TreeSet<>();
        for (NodeInfo node : api.getNodes()) {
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
        for (QueueInfo queue : api.getQueues(vhost)) {
            if (queue.getMessagesReady() > maxDepth) {
                alerts.add("queue " + queue.getName() + " has more than " + maxDepth + " messages waiting");
            }
            if (queue.getMessagesReady() > 0 && queue.getConsumerCount() == 0) {
                alerts.add("queue " + queue.getName() + " has messages and no consumers");
            }
        }
        return alerts;
    }
}
