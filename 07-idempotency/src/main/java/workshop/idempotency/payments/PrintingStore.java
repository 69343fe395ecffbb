package workshop.idempotency.payments;

import static java.util.Collections.frequency;

import com.rabbitmq.client.Connection;
import java.io.IOException;
import java.util.List;
import workshop.common.Broker;
import workshop.common.Program;
import workshop.idempotency.Payment;
import workshop.idempotency.Store;
import workshop.idempotency.Topology;

/** What the payment consumers' mains share: a store that prints what each batch did. */
public record PrintingStore(Store store) implements Store {
    public static void consumeUntilCtrlC(Broker broker, String queue, Store store) throws IOException {
        try (Connection connection = broker.connectConsumer("lesson07 consumer of " + queue)) {
            Topology.declarePayments(connection.createChannel());
            try (BatchConsumer consumer = new BatchConsumer(connection, queue, new PrintingStore(store))) {
                System.out.println("Waiting for payments. Ctrl-C stops.");
                Program.awaitCtrlC(consumer.subscription());
            }
        }
    }

    @Override
    public List<Result> apply(List<Payment> batch) throws Unavailable {
        List<Result> results = store.apply(batch);
        System.out.println("Batch of " + batch.size() + ": " + frequency(results, Result.APPLIED) + " applied, "
                + frequency(results, Result.REPEAT) + " seen before");
        return results;
    }

    @Override
    public void close() {
        store.close();
    }
}
