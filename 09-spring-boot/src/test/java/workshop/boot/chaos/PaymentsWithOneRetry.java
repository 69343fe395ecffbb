package workshop.boot.chaos;

import com.zaxxer.hikari.HikariDataSource;
import java.io.File;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.util.Assert;
import workshop.boot.payments.PaymentGateway;
import workshop.boot.payments.Payments;

/** Payments with a single retry, so that an outage which is taken for a failed call soon parks a message. */
public final class PaymentsWithOneRetry {
    static final String FAILS_ONCE = "fails once";
    static final String ALWAYS_FAILS = "always fails";

    public static void main(String[] args) {
        new SpringApplicationBuilder(Payments.class, PaymentsWithOneRetry.class)
                .profiles("payments")
                .run("--payments.retry-delays=200ms")
                .getBean(HikariDataSource.class)
                .setConnectionTimeout(250); // or the pool itself would wait out a short outage
    }

    /** Spring would wait 5 seconds before each new try to subscribe. */
    @Bean
    static BeanPostProcessor subscribeAgainSooner() {
        return new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (bean instanceof SimpleRabbitListenerContainerFactory factory) {
                    factory.setRecoveryInterval(500L);
                    factory.setFailedDeclarationRetryInterval(500L);
                }
                return bean;
            }
        };
    }

    /** A folder remembers the first call, for all instances and across their crashes. */
    @Bean
    @Primary
    PaymentGateway provider() {
        return (key, order) -> {
            boolean failsNow = order.customer().equals(FAILS_ONCE) && new File(order.orderId()).mkdir();
            Assert.state(!failsNow && !order.customer().equals(ALWAYS_FAILS), "the provider did not answer");
        };
    }
}
