package workshop.boot.chaos;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.boot.chaos.Deployment.QUEUE;

import com.rabbitmq.client.GetResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.springframework.jdbc.core.simple.JdbcClient;
import tools.jackson.databind.json.JsonMapper;
import workshop.boot.Tables;
import workshop.boot.chaos.Deployment.Trouble;
import workshop.boot.orders.Order;
import workshop.lab.Fault;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Orders through every fault, one at a time. It takes -Dorders and -Dseed: see docs/chaos.md. */
@LabTest
class BootChaosTest {
    private static final long ORDERS_IN_A_ROUND = 5_000;

    private final long orders = setting("orders", 700, 700, 1_000_000);
    private final long seed = setting("seed", 1, 0, Long.MAX_VALUE);
    /** A crash can park a message twice, which does no harm. */
    private final Set<String> parked = new HashSet<>();

    @Test
    @Timeout(value = 6, unit = HOURS) // each wait has a limit of its own
    void noOrderIsLostAppliedTwiceOrWronglyParked(Sandbox lab) throws Exception {
        System.out.println("Starting two instances of each service, for " + orders + " orders with the seed " + seed);
        Deployment services = new Deployment(lab);
        Customers customers = lab.closeLater(new Customers(services.orders));
        List<Trouble> schedule = schedule(services);

        int placed = 0;
        for (int i = 1; i <= schedule.size(); i++) {
            Trouble trouble = schedule.get(i - 1);
            Fault fault = trouble.fault().get();
            int end = (int) (orders * i / schedule.size());
            int aThird = placed + (end - placed) / 3;
            CompletableFuture<Void> before = customers.place(placed, aThird);
            CompletableFuture<Void> during = customers.place(aThird, end);
            before.join();
            fault.cause();
            Thread.sleep(trouble.millis());
            fault.repair();
            during.join();
            placed = end;
            awaitRest(lab, placed);
            System.out.println(i + "/" + schedule.size() + "  " + judge(lab, services, placed, fault));
        }
        services.awaitReady();
    }

    /** Each round has every kind of fault once, in a shuffled order. */
    private List<Trouble> schedule(Deployment services) {
        Random random = new Random(seed);
        List<Trouble> schedule = new ArrayList<>();
        for (int round = 0; round * ORDERS_IN_A_ROUND < orders; round++) {
            List<Trouble> troubles = new ArrayList<>(services.troubles(round));
            Collections.shuffle(troubles, random);
            schedule.addAll(troubles);
        }
        return schedule;
    }

    /** Waits until every order is dealt with, and no repeat is on its way. If that never comes, the verdict says why. */
    private void awaitRest(Sandbox lab, int placed) {
        Tables tables = new Tables(lab);
        // After a crash, RabbitMQ may take three minutes to pass a dead letter on again.
        boolean unused = Wait.upTo(Duration.ofMinutes(4), Duration.ofMillis(100), () -> {
            if (tables.count("orders.outbox") > 0
                    || lab.queues().ready(QUEUE + ".after-200ms") + lab.queues().ready(QUEUE) > 0) {
                return false;
            }
            for (GetResponse message : lab.queues().drain(QUEUE + ".parked")) {
                parked.add(JsonMapper.shared()
                        .readTree(message.getBody())
                        .path("orderId")
                        .asString());
            }
            return lab.journal().unacked() == 0
                    && tables.count("(SELECT DISTINCT order_id FROM payments.payments) paid") + parked.size() >= placed;
        });
    }

    private String judge(Sandbox lab, Deployment services, int placed, Fault fault) {
        Ledger ledger = new Ledger("orders");
        Set<String> unpayable = new HashSet<>();
        for (Order order : IntStream.range(0, placed).mapToObj(Customers::order).toList()) {
            if (order.customer().equals(PaymentsWithOneRetry.ALWAYS_FAILS)) {
                unpayable.add(order.id());
            } else {
                ledger.sent(order.toString());
            }
        }
        JdbcClient.create(new Tables(lab).sql())
                .sql("SELECT order_id AS id, customer, cents FROM payments.payments")
                .query(Order.class)
                .list()
                .forEach(payment -> ledger.applied(String.valueOf(payment)));
        List<String> wronglyParked =
                parked.stream().filter(id -> !unpayable.contains(id)).toList();

        String context = "after: " + fault + ", with the seed " + seed;
        assertThat(wronglyParked)
                .as("orders that are wrongly parked %s", context)
                .isEmpty();
        assertThat(ledger.isExact())
                .withFailMessage("%s This was %s.%s%s", ledger.report(), context, services.orders, services.payments)
                .isTrue();
        assertThat(parked).as("the parked orders %s", context).isEqualTo(unpayable);
        assertThat(new Tables(lab).count("orders.orders"))
                .as("the stored orders %s", context)
                .isEqualTo(placed);
        return "placed " + placed + ", paid once " + ledger.appliedCount() + ", rightly parked " + parked.size()
                + "  after: " + fault;
    }

    /** Takes 20,000 and 20_000 too. */
    private static long setting(String name, long usual, long least, long most) {
        String typed = System.getProperty(name, Long.toString(usual));
        String digits = typed.strip().replaceAll("[,_](?=\\d{3})", "");
        long value = digits.matches("\\d{1,18}") ? Long.parseLong(digits) : -1;
        if (value < least || value > most) {
            throw new IllegalArgumentException(
                    "-D" + name + " takes a whole number from " + least + " to " + most + ", not '" + typed + "'");
        }
        return value;
    }
}
