package workshop.bench;

import java.util.function.Consumer;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.jedis.JedisClientConfiguration;
import org.springframework.data.redis.connection.jedis.JedisConnectionFactory;
import org.springframework.integration.amqp.dsl.Amqp;
import org.springframework.integration.config.EnableIntegration;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.handler.advice.IdempotentReceiverInterceptor;
import org.springframework.integration.redis.metadata.RedisMetadataStore;
import org.springframework.integration.selector.MetadataStoreSelector;
import org.springframework.messaging.Message;
import redis.clients.jedis.RedisClient;
import workshop.common.Broker;
import workshop.idempotency.Payment;
import workshop.lab.Sandbox;
import workshop.lab.server.Ports;

/** Spring Integration's idempotent receiver on a RedisMetadataStore, with pooled connections and the same effect. */
final class IntegrationConsumer {
    @Configuration(proxyBeanMethods = false)
    @EnableIntegration
    static class Integration {}

    private IntegrationConsumer() {}

    static void start(Sandbox lab, Consumer<Payment> done) {
        JedisConnectionFactory markers = new JedisConnectionFactory(
                new RedisStandaloneConfiguration(Ports.HOST, lab.redis().port()),
                JedisClientConfiguration.builder().usePooling().build());
        markers.start();
        lab.closeLater(markers::destroy);
        CachingConnectionFactory rabbit =
                new CachingConnectionFactory(Broker.at(lab.url()).factory());
        lab.closeLater(rabbit::destroy);
        RedisClient redis = Consumers.redis(lab);

        IdempotentReceiverInterceptor once = new IdempotentReceiverInterceptor(
                new MetadataStoreSelector(IntegrationConsumer::id, new RedisMetadataStore(markers)));
        once.setThrowExceptionOnRejection(true);
        IntegrationFlow flow = IntegrationFlow.from(Amqp.inboundAdapter(rabbit, Shape.QUEUE)
                        .configureContainer(container -> container.prefetchCount(Shape.WINDOW)))
                .handle(
                        message -> {
                            Payment payment = Payment.from(id(message), (byte[]) message.getPayload());
                            Consumers.credit(redis, payment);
                            done.accept(payment);
                        },
                        endpoint -> endpoint.advice(once))
                .get();

        AnnotationConfigApplicationContext spring = lab.closeLater(new AnnotationConfigApplicationContext());
        spring.register(Integration.class);
        spring.registerBean(IntegrationFlow.class, () -> flow);
        spring.refresh();
    }

    private static String id(Message<?> message) {
        return String.valueOf(message.getHeaders().get(AmqpHeaders.MESSAGE_ID));
    }
}
