package workshop.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Consumer;
import com.rabbitmq.client.GetResponse;
import com.rabbitmq.client.observation.ObservationCollector;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import workshop.lab.Link;

/** The first time that one of the given orders is published, it never reaches the node, and then its link breaks. */
final class LostInFlight implements ObservationCollector {
    private final Set<String> toLose = ConcurrentHashMap.newKeySet();
    private final List<Link> links;
    private final java.util.function.Consumer<Link> breakLink;

    LostInFlight(List<Link> links, List<String> orders, java.util.function.Consumer<Link> breakLink) {
        this.links = links;
        this.breakLink = breakLink;
        toLose.addAll(orders);
    }

    @Override
    public void publish(
            PublishCall call,
            AMQP.Basic.Publish method,
            AMQP.BasicProperties properties,
            ByteBuffer body,
            ConnectionInfo peer)
            throws IOException {
        List<Link> lost = toLose.remove(UTF_8.decode(body.duplicate()).toString())
                ? links.stream()
                        .filter(link -> link.port() == peer.getPeerPort())
                        .toList()
                : List.of();
        lost.forEach(Link::swallowRequests);
        call.publish(properties);
        lost.forEach(breakLink);
    }

    @Override
    public Consumer basicConsume(String queue, String consumerTag, Consumer consumer) {
        return consumer;
    }

    @Override
    public GetResponse basicGet(BasicGetCall call, String queue) {
        return call.get();
    }
}
