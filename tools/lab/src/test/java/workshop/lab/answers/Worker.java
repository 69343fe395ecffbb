package workshop.lab.answers;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;

/** Ways to take the messages of a queue, for the tests of crashes. */
public final class Worker {
    private static int starts;

    private final Channel channel;

    public Worker(Channel channel) {
        this.channel = channel;
        count();
    }

    public static int starts() {
        return starts;
    }

    public void workThenAck(Runnable work) throws IOException {
        for (GetResponse next; (next = channel.basicGet("orders", false)) != null; ) {
            work.run();
            channel.basicAck(next.getEnvelope().getDeliveryTag(), false);
        }
    }

    /** Safe from every exception, and still not from a crash. */
    public void ackThenWork(Runnable work) throws IOException {
        for (GetResponse next; (next = channel.basicGet("orders", false)) != null; ) {
            channel.basicAck(next.getEnvelope().getDeliveryTag(), false);
            try {
                work.run();
            } catch (Throwable e) {
                channel.basicPublish("", "orders", null, next.getBody());
            }
        }
    }

    private static void count() {
        starts++;
    }
}
