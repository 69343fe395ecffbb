package workshop.chaos;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import redis.clients.jedis.RedisClient;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.common.Subscription;
import workshop.idempotency.Payment;
import workshop.idempotency.RedisConsumer;

/** Unsafe on purpose, for comparison. Do not copy it: it acks automatically, and does not recognise repeats. */
public final class NaiveConsumer {
    private NaiveConsumer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            try (RedisClient redis = Redis.fromEnvironment();
                    Connection connection = broker.connectConsumer("naive consumer")) {
                Channel channel = connection.createChannel();
                Subscription subscription = new Subscription(channel, (consumerTag, delivery) -> {
                    Payment payment = Payment.from("no id", delivery.getBody());
                    redis.hincrBy(RedisConsumer.BALANCES, payment.account(), payment.cents());
                });
                channel.basicConsume(SystemUnderTest.QUEUE, /* autoAck= */ true, subscription);
                System.out.println("Waiting for payments.");
                Program.awaitCtrlC(subscription);
            }
        });
    }
}
