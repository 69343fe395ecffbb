package workshop.idempotency;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Outcome;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class HundredThousandTest {
    private static final List<Bank> BANKS = List.of(Bank.REDIS, Bank.SQL);

    @Test
    void aFifthSentTwiceAndTenKillsLeaveBothStoresExact(Sandbox lab) throws Exception {
        Topology.declarePayments(lab.channel());
        List<String> ids = Ledger.ids("payment-", 100_000);
        ConfirmedPublisher publisher = lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url()), "producer"));
        List<List<Child>> pairs = new ArrayList<>();
        for (Bank bank : BANKS) {
            pairs.add(new ArrayList<>(List.of(bank.launch(lab, lab.url()), bank.launch(lab, lab.url()))));
        }

        for (int round = 0; round < 10; round++) {
            pairs.forEach(pair -> pair.forEach(consumer -> consumer.awaitLine("Waiting for payments")));
            List<Child> victims = pairs.stream().map(pair -> pair.get(0)).toList();
            List<Integer> before = victims.stream().map(Bank::handled).toList();
            List<String> slice = ids.subList(round * 10_000, (round + 1) * 10_000);
            CompletableFuture<Void> sending = CompletableFuture.runAsync(() -> send(publisher, slice));
            for (int i = 0; i < BANKS.size(); i++) {
                Child victim = pairs.get(i).remove(0);
                int idle = before.get(i);
                Wait.until("the victim is at work", () -> Bank.handled(victim) > idle);
                victim.kill();
            }
            for (int i = 0; i < BANKS.size(); i++) {
                pairs.get(i).add(BANKS.get(i).launch(lab, lab.url()));
            }
            sending.join();
        }

        pairs.forEach(pair -> pair.forEach(consumer -> consumer.awaitLine("Waiting for payments")));
        for (Bank bank : BANKS) {
            Wait.until(
                    "all are delivered",
                    () -> lab.queues().consumers(bank.queue) == 2
                            && lab.queues().ready(bank.queue) == 0);
            Wait.upTo(
                    Duration.ofSeconds(30),
                    Duration.ofMillis(200),
                    () -> bank.balances(lab).size() == ids.size());
        }
        pairs.forEach(pair -> pair.forEach(Child::ctrlC));
        for (Bank bank : BANKS) {
            assertThat(bank.ledger(lab, ids).report())
                    .isEqualTo("Sent 100000 payments. Done: 100000. None lost, none done twice.");
            assertThat(lab.queues().ready(bank.queue) + lab.queues().ready(Topology.parked(bank.queue)))
                    .isZero();
        }
    }

    /** A copy follows its original at once, so the two consumers race for it. */
    private static void send(ConfirmedPublisher publisher, List<String> ids) {
        List<CompletableFuture<Outcome>> outcomes = IntStream.range(0, ids.size())
                .boxed()
                .flatMap(i -> Collections.nCopies(i % 5 == 0 ? 2 : 1, ids.get(i)).stream())
                .map(id -> publisher.publish(
                        Topology.PAYMENTS, "", id, Bank.payment(id).body("")))
                .toList();
        outcomes.forEach(outcome -> outcome.join().orThrow());
    }
}
