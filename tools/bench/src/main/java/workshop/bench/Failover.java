package workshop.bench;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** The wait from killing the queue's leader, which the publisher is connected to, until the next confirm. */
final class Failover {
    private static final Shape SHAPE = new Shape(256, "quorum", 1);

    /** Publishes one message and says whether it was confirmed. */
    private interface Send {
        boolean confirmed(int number) throws InterruptedException;
    }

    private interface Client {
        Send connect(Sandbox lab, Broker broker) throws Exception;
    }

    private Failover() {}

    static Map<String, Race.Contender> contenders() {
        return Map.of(
                Comparison.OURS, () -> round(Failover::ours), "default recovery", () -> round(Failover::byDefault));
    }

    private static Send ours(Sandbox lab, Broker broker) {
        ConfirmedPublisher publisher = lab.closeLater(new ConfirmedPublisher(broker, "ours"));
        return number -> publisher
                .publish("", Shape.QUEUE, Shape.account(number), Publishing.body(SHAPE, number))
                .join()
                .isConfirmed();
    }

    private static Send byDefault(Sandbox lab, Broker broker) throws Exception {
        ConnectionFactory defaults = new ConnectionFactory();
        defaults.setVirtualHost(lab.vhost());
        defaults.setExceptionHandler(broker.factory().getExceptionHandler()); // only so that it logs no stack traces
        Channel channel =
                lab.closeLater(defaults.newConnection(broker.addresses())).createChannel();
        channel.confirmSelect();
        return number -> {
            try {
                Publishers.publish(channel, SHAPE, number);
                return channel.waitForConfirms(2_000);
            } catch (IOException | TimeoutException | ShutdownSignalException e) {
                return false;
            }
        };
    }

    private static double round(Client client) throws Exception {
        try (Sandbox lab = Sandbox.open(3)) {
            SHAPE.declare(lab.queues().channel()); // through the first node, which so becomes its leader
            lab.network().leaveOnly(lab.node());
            Send send = client.connect(lab, Broker.at(lab.url(lab.network())));
            lab.network().each(Link::restore);
            Ledger ledger = new Ledger("messages");
            for (int number = 0; number < 100; number++) {
                sendUntilConfirmed(send, number, ledger);
            }
            lab.node().saveNewQuorumQueues();

            long start = System.nanoTime();
            lab.node().kill();
            sendUntilConfirmed(send, 100, ledger);
            long nanos = System.nanoTime() - start;

            lab.queues().drain(Shape.QUEUE).stream()
                    .map(message -> message.getProps().getMessageId())
                    .distinct()
                    .forEach(ledger::applied);
            Race.requireExact(ledger);
            return nanos / 1e6;
        }
    }

    private static void sendUntilConfirmed(Send send, int number, Ledger ledger) {
        Wait.until("a confirm comes", () -> send.confirmed(number));
        ledger.confirmed(Shape.account(number));
    }
}
