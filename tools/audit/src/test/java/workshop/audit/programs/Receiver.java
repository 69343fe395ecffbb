package workshop.audit.programs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Delivery;
import com.rabbitmq.client.Envelope;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/** Consumes until it is killed. It may write each id to a file, and may publish for each message. */
public final class Receiver {
    private final Habits habits;
    private final Channel channel;
    private final Channel out;
    private int handled;

    private Receiver(Habits habits) throws Exception {
        this.habits = habits;
        channel = habits.connect().createChannel();
        out = habits.has("relays") ? habits.connect().createChannel() : channel;
        if (habits.has("relays")) {
            out.queueDeclare("invoices", true, false, false, null);
            out.confirmSelect();
        }
    }

    public static void main(String[] args) throws Exception {
        Receiver receiver = new Receiver(new Habits(List.of(args)));
        if (receiver.habits.has("drains")) {
            receiver.drain();
        }
        if (receiver.habits.has("two-queues")) {
            receiver.consumeTwoQueues();
        } else {
            receiver.consume();
        }
        new CountDownLatch(1).await();
    }

    private void drain() throws Exception {
        String queue = habits.declareQueue(channel);
        for (GetResponse next; (next = channel.basicGet(queue, false)) != null; ) {
            try {
                handle(new Delivery(next.getEnvelope(), next.getProps(), next.getBody()));
            } catch (IOException refused) {
                System.exit(1);
            }
        }
        channel.getConnection().close();
        if (habits.has("ends-slowly")) {
            Thread.sleep(800);
        }
        System.exit(0);
    }

    private void consume() throws IOException {
        String queue = "orders";
        if (habits.has("subscribes")) {
            channel.exchangeDeclare("news", "topic");
            queue = channel.queueDeclare().getQueue();
            channel.queueBind(queue, "news", "*.sport.#");
        } else if (!habits.has("declares-nothing")) {
            habits.declareQueue(channel);
        }
        if (!habits.has("no-prefetch")) {
            channel.basicQos(1);
        }
        channel.basicConsume(
                queue,
                habits.has("auto-ack"),
                habits.get("type", "").equals("stream") ? Map.of("x-stream-offset", "first") : Map.of(),
                (tag, delivery) -> handle(delivery),
                tag -> {
                    if (!habits.has("ignores-cancel")) {
                        consume();
                    }
                },
                (tag, signal) -> {
                    if (!habits.has("recovers") && !habits.has("stays")) {
                        System.exit(1);
                    }
                });
    }

    /** The second has a connection of its own. It waits for no answer, so both subscriptions come at the same moment. */
    private void consumeTwoQueues() throws Exception {
        Receiver second = new Receiver(habits);
        List<String> queues = List.of(
                habits.declareQueue(channel),
                channel.queueDeclare("returns", true, false, false, null).getQueue());
        for (Receiver each : List.of(this, second)) {
            each.channel.setDefaultConsumer(new DefaultConsumer(each.channel) {
                @Override
                public void handleDelivery(String tag, Envelope envelope, AMQP.BasicProperties properties, byte[] body)
                        throws IOException {
                    each.handle(new Delivery(envelope, properties, body));
                }
            });
        }
        var consume = new AMQP.Basic.Consume.Builder()
                .consumerTag("unknown to the client")
                .nowait();
        channel.asyncRpc(consume.queue(queues.get(0)).build());
        second.channel.asyncRpc(consume.queue(queues.get(1)).build());
    }

    private void handle(Delivery delivery) throws IOException {
        long tag = delivery.getEnvelope().getDeliveryTag();
        String text = new String(delivery.getBody(), UTF_8);
        if (text.contains("\uFFFD") || (habits.has("json") && !text.startsWith("{"))) {
            if (habits.has("throws")) {
                throw new IllegalArgumentException("malformed");
            }
            if (habits.has("republishes")) {
                channel.basicPublish("", "orders", null, text.getBytes(UTF_8));
                channel.basicAck(tag, false);
            } else if (habits.has("nacks")) {
                channel.basicNack(tag, false, true);
            } else {
                channel.basicReject(tag, habits.has("requeues"));
            }
            return;
        }
        if (habits.has("acks-first")) {
            channel.basicAck(tag, false);
            channel.exchangeDeclarePassive("amq.direct"); // stands for work that takes a moment
        }
        work(delivery);
        if (!habits.has("acks-first") && !habits.has("auto-ack")) {
            channel.basicAck(tag, false);
        }
    }

    private void work(Delivery delivery) throws IOException {
        String id = delivery.getProperties().getMessageId();
        String effects = habits.get("effects", "");
        if (!effects.isEmpty()) {
            Path file = Path.of(effects);
            if (habits.has("forgets-ids")
                    || !Files.exists(file)
                    || !Files.readAllLines(file).contains(id)) {
                Files.writeString(file, id + "\n", CREATE, APPEND);
            }
        }
        if (habits.has("replies")) {
            channel.basicPublish("", delivery.getProperties().getReplyTo(), null, delivery.getBody());
        }
        boolean filteredOut = habits.has("filters") && ++handled < 3;
        if (habits.has("relays") && !filteredOut) {
            out.basicPublish("", "invoices", true, delivery.getProperties(), delivery.getBody());
            try {
                out.waitForConfirmsOrDie();
            } catch (InterruptedException e) {
                throw new IOException(e);
            }
        }
    }
}
