package workshop.workqueues;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import workshop.lab.Sandbox;

/** Takes the place of {@link StockServer}, so that a test chooses when each request is answered, and how. */
final class StockRequests {
    private final BlockingQueue<Delivery> requests = new LinkedBlockingQueue<>();
    private final Channel channel;

    StockRequests(Sandbox lab) throws Exception {
        channel = lab.channel();
        Stock.declare(channel);
        channel.basicConsume(Stock.REQUESTS, /* autoAck= */ true, (tag, request) -> requests.add(request), tag -> {});
    }

    /** The next request, or null if none comes in that time. */
    Delivery poll(long timeout, TimeUnit unit) throws InterruptedException {
        return requests.poll(timeout, unit);
    }

    Delivery take() throws InterruptedException {
        return requests.take();
    }

    void reply(Delivery request, String answer) throws IOException {
        reply(request, answer.getBytes(UTF_8));
    }

    void reply(Delivery request, byte[] answer) throws IOException {
        AMQP.BasicProperties properties = new AMQP.BasicProperties.Builder()
                .correlationId(request.getProperties().getCorrelationId())
                .build();
        channel.basicPublish("", request.getProperties().getReplyTo(), properties, answer);
    }
}
