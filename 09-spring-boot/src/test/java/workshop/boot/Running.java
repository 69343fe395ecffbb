package workshop.boot;

import com.zaxxer.hikari.HikariDataSource;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import workshop.boot.orders.Orders;
import workshop.boot.payments.PaymentGateway;
import workshop.boot.payments.Payments;
import workshop.lab.Sandbox;

/** A whole service in this JVM, with its own application.yml, on a sandbox's servers. A setting is "name=value". */
public record Running(ConfigurableApplicationContext context) implements AutoCloseable {
    public static Running orders(Sandbox lab, String... settings) {
        return start(lab, Orders.class, List.of(), settings);
    }

    public static Running payments(Sandbox lab, PaymentGateway gateway, String... settings) {
        return start(lab, Payments.class, List.of(gateway), settings);
    }

    /** The given beans win over the service's own. */
    public static Running start(Sandbox lab, Class<?> service, List<Object> beans, String... settings) {
        Map<String, String> all = new HashMap<>(Map.of(
                "spring.rabbitmq.addresses", lab.url(),
                "spring.datasource.url", lab.postgresUrl(),
                "spring.datasource.hikari.minimum-idle", "1",
                "spring.main.register-shutdown-hook", "false",
                "server.port", "0",
                "outbox.retry-delay", "20ms",
                "payments.retry-delays", "50ms",
                "logging.level.workshop.boot", "error",
                "logging.level.com.zaxxer", "error"));
        for (String setting : settings) {
            String[] nameAndValue = setting.split("=", 2);
            all.put(nameAndValue[0], nameAndValue[1]);
        }
        return new Running(new SpringApplicationBuilder(service)
                .profiles(service.getSimpleName().toLowerCase(Locale.ROOT))
                .initializers((GenericApplicationContext context) ->
                        beans.forEach(bean -> add(context, bean.getClass(), bean)))
                .run(all.entrySet().stream().map(setting -> "--" + setting).toArray(String[]::new)));
    }

    private static <T> void add(GenericApplicationContext context, Class<T> type, Object bean) {
        context.registerBean(type, () -> type.cast(bean), definition -> definition.setPrimary(true));
    }

    /** Shortens each wait for a connection. As a setting, it could fail the start on a busy machine. */
    public void giveUpOnThePoolSooner() {
        context.getBean(HikariDataSource.class).getHikariConfigMXBean().setConnectionTimeout(500);
    }

    public Http http() {
        return new Http(context.getEnvironment().getRequiredProperty("local.server.port", Integer.class));
    }

    @Override
    public void close() {
        context.close();
    }
}
