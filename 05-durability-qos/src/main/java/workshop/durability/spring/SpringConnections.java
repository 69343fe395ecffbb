package workshop.durability.spring;

import java.util.concurrent.Executors;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import workshop.common.Broker;

/** Spring's connection factories. Each shares one connection, so publishers and consumers get one each. */
public final class SpringConnections {
    private SpringConnections() {}

    public static CachingConnectionFactory open(Broker broker, String name) {
        CachingConnectionFactory connections = new CachingConnectionFactory(broker.factory());
        connections.setAddressResolver(broker::addresses);
        connections.setConnectionNameStrategy(factory -> name);
        // Outside an application context nothing stops Spring's own pool, which would keep the JVM up for a minute.
        CustomizableThreadFactory threads = new CustomizableThreadFactory(name + " ");
        threads.setDaemon(true);
        connections.setExecutor(Executors.newCachedThreadPool(threads));
        connections.afterPropertiesSet();
        return connections;
    }
}
