package workshop.boot;

import static org.assertj.core.api.Assertions.fail;

import java.util.Map;
import java.util.stream.Stream;
import org.springframework.amqp.rabbit.config.SimpleRabbitListenerContainerFactory;
import org.springframework.amqp.rabbit.connection.ConnectionNameStrategy;
import org.springframework.beans.BeansException;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.rabbitmq.autoconfigure.RabbitAutoConfiguration;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import workshop.lab.Sandbox;

/** As much of Boot as a check needs: its RabbitMQ support, with confirms and returns. It starts in a moment. */
public final class SmallBoot extends AnnotationConfigApplicationContext {
    @ImportAutoConfiguration(RabbitAutoConfiguration.class)
    static class Rabbit {}

    /** A setting is "name=value", below spring.rabbitmq. */
    public SmallBoot(Sandbox lab, String... settings) {
        setClassLoader(SmallBoot.class.getClassLoader());
        Stream<String> always = Stream.of(
                "addresses=" + lab.url(lab.network()), "publisher-confirm-type=correlated", "publisher-returns=true");
        TestPropertyValues.of(Stream.concat(always, Stream.of(settings)).map(setting -> "spring.rabbitmq." + setting))
                .applyTo(this);

        registerBean(ConnectionNameStrategy.class, () -> factory -> "the program");
        getBeanFactory().addBeanPostProcessor(new BeanPostProcessor() {
            @Override
            public Object postProcessAfterInitialization(Object bean, String name) {
                if (bean instanceof SimpleRabbitListenerContainerFactory factory) {
                    factory.setReceiveTimeout(10L); // or each listener takes a second to stop
                }
                return bean;
            }
        });
        lab.closeLater(this);
    }

    public SmallBoot with(Object bean) {
        getBeanFactory().registerSingleton(bean.getClass().getName(), bean);
        return this;
    }

    public SmallBoot startWith(Class<?>... classes) {
        Stream.of(classes).forEach(this::register);
        register(Rabbit.class);
        try {
            refresh();
        } catch (BeansException e) {
            fail("Spring could not start your code: " + e.getMostSpecificCause().getMessage(), e);
        }
        return this;
    }

    /** Declares a queue that takes everything, or one that is full and refuses everything. */
    public static void declare(Sandbox lab, String queue, boolean full) throws Exception {
        Map<String, Object> arguments = full ? Map.of("x-max-length", 0, "x-overflow", "reject-publish") : Map.of();
        lab.queues()
                .channel()
                .queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, arguments);
    }
}
