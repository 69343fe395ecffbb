package workshop.boot.orders;

import static workshop.lab.Require.require;

import io.micrometer.tracing.Tracer;
import io.micrometer.tracing.propagation.Propagator;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.support.converter.JacksonJsonMessageConverter;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionTemplate;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;
import workshop.boot.SmallBoot;
import workshop.boot.exercise.OrderTaker;
import workshop.lab.ExerciseCheck;
import workshop.lab.Link;
import workshop.lab.Sandbox;

/** Makes the commit fail, then the outbox, then the process, then the broker. An event in the outbox counts as sent. */
@ExerciseCheck
class OrderTakerCheck {
    private static final String QUEUE = "lesson09.warehouse";
    private static final JsonMapper JSON = new JsonMapper();

    private final List<String> events = new ArrayList<>();
    private Runnable afterEachCommit = () -> {};
    private Sandbox lab;
    private JdbcTemplate sql;

    @EnableTransactionManagement(proxyTargetClass = true)
    static class Transactions {}

    Class<?> answer() {
        return OrderTaker.class;
    }

    @Test
    void anOrderAndItsEventExistTogetherOrNotAtAll(Sandbox lab) throws Exception {
        this.lab = lab;
        prepare();
        Link broker = lab.network().link();

        Order order = new Order("order-1", "Crème & Co's \"C:\\shop\"", 1250);
        Throwable failure = place(order, lab.postgresUrl());
        require(failure == null && isSaved(order), "Nothing failed, and yet order-1 is not saved: %s", failure);
        require(
                eventsOf(order) == 1,
                "order-1 has %d events of the type order.placed that hold it as JSON. It needs one.",
                eventsOf(order));

        place(order, lab.postgresUrl()); // it may throw, or take the repeat quietly
        require(eventsOf(order) == 1, "order-1 was placed again. It is saved once, and now has a second event.");

        order = new Order("order-2", "commit fails", 700);
        failure = place(order, lab.postgresUrl());
        require(
                eventsOf(order) == 0,
                "The commit of order-2 failed, but its event is out. A rollback cannot take back a message.");
        require(failure != null, "The commit of order-2 failed, and place did not throw.");

        order = new Order("order-3", "outbox fails", 900);
        failure = place(order, lab.postgresUrl());
        require(
                isSaved(order) == (eventsOf(order) == 1),
                "The outbox refused the event of order-3, and the order was saved without it.");
        require(isSaved(order) || failure != null, "order-3 is not saved, and place did not throw.");

        Link database = lab.link(lab.postgres());
        afterEachCommit = () -> {
            broker.takeDown();
            database.takeDown();
        };
        order = new Order("order-4", "customer-4", 1);
        place(order, lab.postgresUrl(database.port()));
        require(
                isSaved(order) && eventsOf(order) == 1,
                "The process crashed just after its first commit, and order-4 and its event are not both there. They must commit together.");

        afterEachCommit = () -> {};
        order = new Order("order-5", "customer-5", 5_000_000_000L);
        failure = place(order, lab.postgresUrl());
        require(
                failure == null && isSaved(order) && eventsOf(order) == 1,
                "The broker was away, and order-5 was not taken with its event. Placing an order must not need the broker.");
    }

    private void prepare() throws Exception {
        var database = new DriverManagerDataSource(lab.postgresUrl());
        var script = new ClassPathResource("db/orders/V1__orders_and_outbox.sql", Order.class.getClassLoader());
        new ResourceDatabasePopulator(script).execute(database);
        sql = new JdbcTemplate(database);
        sql.execute("""
                ALTER TABLE outbox ADD CHECK (body NOT LIKE '%outbox fails%');
                CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''refused''; END';
                CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON orders INITIALLY DEFERRED
                    FOR EACH ROW WHEN (NEW.customer = 'commit fails') EXECUTE FUNCTION refuse()""");
        SmallBoot.declare(lab, QUEUE, /* full= */ false);
        lab.queues().channel().exchangeDeclare("lesson09.orders", "topic", /* durable= */ true);
        lab.queues().channel().queueBind(QUEUE, "lesson09.orders", "order.placed");
    }

    /** Starts the application, places the order and stops, so that all it has sent has arrived. Returns what it threw. */
    private Throwable place(Order order, String url) throws Exception {
        var database = new DriverManagerDataSource(url);
        var transactions = new JdbcTransactionManager(database) {
            @Override
            protected void doCommit(DefaultTransactionStatus status) {
                super.doCommit(status);
                afterEachCommit.run();
            }
        };
        Throwable failure = null;
        try (SmallBoot boot = new SmallBoot(lab)) {
            Stream.of(
                            database,
                            transactions,
                            new TransactionTemplate(transactions),
                            JdbcClient.create(database),
                            new JdbcTemplate(database),
                            JSON)
                    .forEach(boot::with);
            boot.with(new JacksonJsonMessageConverter())
                    .with(new Traces(Tracer.NOOP, Propagator.NOOP))
                    .startWith(Transactions.class, Outbox.class, answer());
            answer().getMethod("place", Order.class).invoke(boot.getBean(answer()), order);
        } catch (InvocationTargetException e) {
            failure = e.getCause();
        }
        events.addAll(lab.queues().drainTexts(QUEUE));
        events.addAll(sql.queryForList(
                "WITH sent AS (DELETE FROM outbox RETURNING *) SELECT body FROM sent WHERE type = 'order.placed'",
                String.class));
        return failure;
    }

    private boolean isSaved(Order order) {
        String count = "SELECT count(*) FROM orders WHERE id = ? AND customer = ? AND cents = ?";
        return sql.queryForObject(count, Integer.class, order.id(), order.customer(), order.cents()) == 1;
    }

    /** The names of the fields are the answer's own choice. */
    private long eventsOf(Order order) {
        List<String> values = List.of(order.id(), order.customer(), String.valueOf(order.cents()));
        return events.stream()
                .filter(event -> valuesIn(event).containsAll(values))
                .count();
    }

    private static List<String> valuesIn(String event) {
        try {
            return JSON.readTree(event)
                    .valueStream()
                    .map(value -> value.asString(""))
                    .toList();
        } catch (JacksonException e) {
            throw new AssertionError("An event is not JSON. Let a JSON library write it: " + event, e);
        }
    }
}
