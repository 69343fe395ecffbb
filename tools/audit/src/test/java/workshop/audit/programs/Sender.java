package workshop.audit.programs;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;

/** Publishes a few messages and ends. */
public final class Sender {
    private final Habits habits;
    private final AtomicBoolean refused = new AtomicBoolean();
    private Channel channel;

    private Sender(Habits habits) throws Exception {
        this.habits = habits;
        open();
    }

    public static void main(String[] args) {
        Habits habits = new Habits(List.of(args));
        try {
            Sender sender = new Sender(habits);
            for (int i = 1; i <= Integer.parseInt(habits.get("count", "1")); i++) {
                sender.sendOrFail(habits.has("same-bodies") ? "order" : habits.get("text", "order ") + i);
            }
            sender.channel.getConnection().abort();
            System.exit(0);
        } catch (Exception e) {
            System.out.println("Failed: " + e);
            System.exit(habits.has("hides-errors") ? 0 : 1);
        }
    }

    private void sendOrFail(String text) throws Exception {
        try {
            send(text);
        } catch (IOException | ShutdownSignalException e) {
            if (!habits.has("resends")) {
                throw e;
            }
            open();
            send(text);
        }
        if (habits.has("reconnects")) {
            channel.getConnection().close();
            open();
        }
    }

    private void open() throws Exception {
        channel = habits.connect().createChannel();
        if (habits.has("alternate")) {
            channel.exchangeDeclare("rest", "fanout");
            channel.queueBind(
                    channel.queueDeclare("rest", true, false, false, null).getQueue(), "rest", "");
            channel.exchangeDeclare("shop", "topic", true, false, Map.of("alternate-exchange", "rest"));
            channel.queueBind(habits.declareQueue(channel), "shop", "orders");
        } else if (!habits.has("declares-nothing")) {
            habits.declareQueue(channel);
        }
        if (habits.has("logs-to-a-quorum-queue")) {
            channel.queueDeclare("log", true, false, false, Map.of("x-queue-type", "quorum"));
            channel.basicPublish("", "log", /* transient */ null, "started".getBytes(UTF_8));
        }
        if (habits.has("transaction")) {
            channel.txSelect();
        } else if (!habits.has("no-confirms")) {
            channel.confirmSelect();
        }
        channel.addReturnListener(returned -> refused.set(!habits.has("ignores-returns")));
        channel.addConfirmListener((tag, multiple) -> {}, (tag, multiple) -> refused.set(!habits.has("ignores-nacks")));
    }

    private void send(String text) throws Exception {
        var properties = new AMQP.BasicProperties.Builder()
                .deliveryMode(habits.has("transient") ? 1 : 2)
                .messageId(habits.has("no-ids") ? null : UUID.randomUUID().toString())
                .build();
        byte[] body = habits.has("serialised") ? new byte[] {(byte) 0xAC, (byte) 0xED, 0, 5} : text.getBytes(UTF_8);
        String exchange = habits.has("alternate") || habits.has("declares-nothing") ? "shop" : "";
        channel.basicPublish(exchange, "orders", !habits.has("not-mandatory"), properties, body);
        if (habits.has("transaction")) {
            channel.txCommit();
        } else if (!habits.has("no-confirms") && !channel.waitForConfirms() && !habits.has("ignores-nacks")) {
            refused.set(true);
        }
        if (refused.getAndSet(false)) {
            throw new IOException("refused");
        }
    }
}
