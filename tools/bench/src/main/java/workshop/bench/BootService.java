package workshop.bench;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;
import workshop.boot.orders.Order;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/**
 * A Boot application with the settings of one of lesson 09's services, in this JVM and without HTTP.
 *
 * @param database a connection to its schema, outside its pool
 */
record BootService(ConfigurableApplicationContext spring, JdbcClient database) {
    static {
        System.setProperty("org.slf4j.simpleLogger.log.workshop.boot", "warn");
    }

    /** The sandbox stops it. */
    static BootService start(Sandbox lab, String profile, Class<?>... sources) {
        ConfigurableApplicationContext spring = new SpringApplicationBuilder(sources)
                .profiles(profile)
                .web(WebApplicationType.NONE)
                .logStartupInfo(false)
                .registerShutdownHook(false)
                .run(
                        "--spring.rabbitmq.addresses=" + lab.url(),
                        "--spring.rabbitmq.listener.simple.auto-startup=false",
                        "--spring.datasource.url=" + lab.postgresUrl(),
                        "--spring.modulith.events.completion-mode=delete",
                        "--spring.autoconfigure.exclude=" + (sources[0] == ModulithOrders.class ? "" : modulith()));
        var connection = new SingleConnectionDataSource(
                lab.postgresUrl() + "&currentSchema=" + profile, /* suppressClose= */ true);
        return new BootService(lab.closeLater(spring), JdbcClient.create(lab.closeLater(connection)));
    }

    /** Modulith switches itself on in every application that has it on the class path. */
    private static String modulith() {
        return ImportCandidates.load(AutoConfiguration.class, BootService.class.getClassLoader())
                .getCandidates()
                .stream()
                .filter(name -> name.startsWith("org.springframework.modulith."))
                .collect(joining(","));
    }

    int rows(String table) {
        return database.sql("SELECT count(*) FROM " + table).query(int.class).single();
    }

    /** Fails unless the query gives each of the first {@code count} orders once, unchanged. */
    void requireEachOrderOnce(String query, int count) {
        Ledger ledger = new Ledger("orders");
        IntStream.range(0, count)
                .forEach(number -> ledger.sent(OrderEvent.order(number).toString()));
        database.sql(query).query(Order.class).list().forEach(order -> ledger.applied(String.valueOf(order)));
        Race.requireExact(ledger);
    }

    /** Looks seldom enough to take no time from the work. */
    static void await(String what, Callable<Boolean> condition) {
        if (!Wait.upTo(Duration.ofMinutes(2), Duration.ofMillis(10), condition)) {
            throw new IllegalStateException("Gave up waiting until " + what + ".");
        }
    }
}
