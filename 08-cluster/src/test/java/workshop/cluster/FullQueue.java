package workshop.cluster;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import java.time.Duration;
import java.util.Map;
import workshop.lab.Network;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.journal.Kind;

/** Makes the orders queue refuse what is sent to it. A queue without a leader sends the same nacks. */
final class FullQueue {
    private static final int ROOM_IN_BYTES = 100_000;

    private FullQueue() {}

    /** Call it before the queue is declared, so that the limit applies from the start. */
    static void setLimit(Sandbox lab) {
        lab.queues().policy("limit", "^" + Orders.QUEUE + "$", Map.of("max-length-bytes", ROOM_IN_BYTES));
    }

    /** A quorum queue takes the message that goes over its limit, and refuses every publisher that connects later. */
    static void fill(Sandbox lab) throws Exception {
        try (Connection connection = lab.factory(lab.node().port()).newConnection()) {
            Channel channel = connection.createChannel();
            channel.confirmSelect();
            channel.basicPublish("", Orders.QUEUE, MessageProperties.PERSISTENT_BASIC, new byte[ROOM_IN_BYTES + 1]);
            channel.waitForConfirmsOrDie(30_000);
        }
    }

    /** The client can miss a nack that arrives just as it starts to wait. A verdict must not depend on that chance. */
    static void holdEachNackUntilItWaits(Thread sender, Network network) {
        network.before(Kind.NACK, () -> {
            Wait.upTo(Duration.ofSeconds(1), () -> switch (sender.getState()) {
                case RUNNABLE, BLOCKED -> false;
                default -> true;
            });
            holdEachNackUntilItWaits(sender, network);
        });
    }
}
