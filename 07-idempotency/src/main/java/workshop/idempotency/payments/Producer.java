package workshop.idempotency.payments;

import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import redis.clients.jedis.RedisClient;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.common.Problem;
import workshop.common.Program;
import workshop.common.Redis;
import workshop.idempotency.Payment;
import workshop.idempotency.Topology;
import workshop.idempotency.ids.RedisCounter;
import workshop.idempotency.ids.Snowflake;

/** Sends ten payments of 100 cents, two of them twice. Takes the kind of id: uuid, counter, or snowflake WORKER. */
public final class Producer {
    private Producer() {}

    public static void main(String[] args) {
        Program.run(broker -> {
            String kind = args.length == 0 ? "uuid" : String.join(" ", args);
            if (kind.equals("uuid")) {
                send(broker, () -> UUID.randomUUID().toString());
            } else if (kind.equals("counter")) {
                try (RedisClient redis = Redis.fromEnvironment()) {
                    RedisCounter ids = new RedisCounter(redis, "lesson07.last-payment-id");
                    send(broker, () -> Long.toString(ids.next()));
                }
            } else if (kind.matches("snowflake \\d{1,4}") && Integer.parseInt(kind.substring(10)) < 1024) {
                Snowflake ids = new Snowflake(Integer.parseInt(kind.substring(10)), System::currentTimeMillis);
                send(broker, () -> Long.toString(ids.next()));
            } else {
                throw new Problem(
                        "'" + kind + "' is not a kind of id.",
                        "give uuid, counter, or snowflake and a worker number from 0 to 1023");
            }
        });
    }

    private static void send(Broker broker, Supplier<String> ids) throws IOException {
        try (Connection connection = broker.connectPublisher("lesson07 declarations")) {
            Topology.declarePayments(connection.createChannel());
        }
        try (ConfirmedPublisher publisher = new ConfirmedPublisher(broker, "lesson07 producer")) {
            List<CompletableFuture<Outcome>> outcomes = new ArrayList<>();
            for (int number = 1; number <= 10; number++) {
                Payment payment = new Payment(ids.get(), "account-1", 100); // the id is made once, before any send
                for (int copies = number % 5 == 0 ? 2 : 1; copies > 0; copies--) {
                    outcomes.add(publisher.publish(Topology.PAYMENTS, "", payment.id(), payment.body("top-up")));
                }
            }
            outcomes.forEach(outcome -> outcome.join().orThrow());
            System.out.println("Sent 10 payments of 100 cents to account-1, in " + outcomes.size() + " messages.");
        }
    }
}
