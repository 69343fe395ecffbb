package workshop.bench;

import static org.springframework.transaction.support.TransactionSynchronizationManager.isActualTransactionActive;

import javax.sql.DataSource;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
import org.springframework.amqp.support.AmqpHeaders;
import org.springframework.context.ApplicationContext;
import org.springframework.context.Lifecycle;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ClassPathResource;
import org.springframework.integration.amqp.dsl.Amqp;
import org.springframework.integration.channel.NullChannel;
import org.springframework.integration.config.EnableIntegration;
import org.springframework.integration.dsl.IntegrationFlow;
import org.springframework.integration.dsl.context.IntegrationFlowContext;
import org.springframework.integration.handler.advice.IdempotentReceiverInterceptor;
import org.springframework.integration.jdbc.metadata.JdbcMetadataStore;
import org.springframework.integration.selector.MetadataStoreSelector;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;
import org.springframework.messaging.Message;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;
import workshop.boot.payments.OrderPlaced;
import workshop.boot.payments.PaymentGateway;
import workshop.lab.Sandbox;
import workshop.lab.server.Ports;

/** Spring Integration's idempotent receiver on a JdbcMetadataStore, in place of the listener of lesson 09's Payments. */
@EnableIntegration
final class IntegrationPayments {
    private static final String LISTENER = "spring.rabbitmq.listener.simple.";

    /**
     * Returns a flow that is not started yet. It has the service's pool, threads and prefetch.
     *
     * @param batched whether the container puts as many messages in one transaction as the lesson does
     */
    static Lifecycle flow(Sandbox lab, ApplicationContext spring, boolean batched) {
        DataSource pool = spring.getBean(DataSource.class);
        new ResourceDatabasePopulator(
                        new ClassPathResource("org/springframework/integration/jdbc/schema-postgresql.sql"))
                .execute(pool);
        JdbcMetadataStore markers = new JdbcMetadataStore(pool);
        markers.afterPropertiesSet();
        var once = new IdempotentReceiverInterceptor(new MetadataStoreSelector(
                message -> {
                    Assert.state(isActualTransactionActive(), "The marker must be in the effect's transaction");
                    return id(message);
                },
                markers));
        once.setDiscardChannel(spring.getBean(NullChannel.class));

        JsonMapper json = spring.getBean(JsonMapper.class);
        PaymentGateway gateway = spring.getBean(PaymentGateway.class);
        JdbcTemplate jdbc = spring.getBean(JdbcTemplate.class);
        IntegrationFlow flow = IntegrationFlow.from(Amqp.inboundAdapter(container(lab, spring, batched)))
                .handle(
                        message -> {
                            OrderPlaced order = json.readValue((byte[]) message.getPayload(), OrderPlaced.class);
                            gateway.charge(id(message), order);
                            jdbc.update(
                                    "INSERT INTO payments (order_id, customer, cents) VALUES (?, ?, ?)",
                                    order.orderId(),
                                    order.customer(),
                                    order.cents());
                        },
                        endpoint -> endpoint.transactional(/* handleMessageAdvice= */ true)
                                .advice(once))
                .get();
        return (Lifecycle) spring.getBean(IntegrationFlowContext.class)
                .registration(flow)
                .autoStartup(false)
                .register()
                .getIntegrationFlow();
    }

    private static SimpleMessageListenerContainer container(Sandbox lab, ApplicationContext spring, boolean batched) {
        Environment settings = spring.getEnvironment();
        // The service's own factory puts each channel in confirm mode, which rules out a transaction.
        var rabbit = new CachingConnectionFactory(
                spring.getBean(CachingConnectionFactory.class).getRabbitConnectionFactory());
        rabbit.setAddresses(Ports.HOST + ":" + lab.node().port());
        lab.closeLater(rabbit::destroy);
        var container = new SimpleMessageListenerContainer(rabbit);
        container.setQueueNames(settings.getRequiredProperty("payments.queue"));
        container.setConcurrentConsumers(settings.getRequiredProperty(LISTENER + "concurrency", int.class));
        container.setPrefetchCount(settings.getRequiredProperty(LISTENER + "prefetch", int.class));
        container.setReceiveTimeout(25); // so that the last batch does not wait a second for more
        if (batched) {
            container.setBatchSize(settings.getRequiredProperty(LISTENER + "batch-size", int.class));
            container.setTransactionManager(spring.getBean(PlatformTransactionManager.class));
            container.setChannelTransacted(true); // or the ack would go out before the commit
        }
        return container;
    }

    private static String id(Message<?> message) {
        return String.valueOf(message.getHeaders().get(AmqpHeaders.MESSAGE_ID));
    }
}
