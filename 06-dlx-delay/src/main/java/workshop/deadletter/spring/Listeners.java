package workshop.deadletter.spring;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.Optional;
import org.springframework.amqp.AmqpRejectAndDontRequeueException;
import org.springframework.amqp.ImmediateRequeueAmqpException;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.annotation.RabbitListener;
import org.springframework.amqp.rabbit.listener.AbstractMessageListenerContainer;
import org.springframework.amqp.rabbit.listener.RabbitListenerEndpointRegistry;
import redis.clients.jedis.exceptions.JedisException;
import workshop.common.Outage;
import workshop.deadletter.Topology;
import workshop.deadletter.deadline.Orders;
import workshop.deadletter.retry.Copier;
import workshop.deadletter.retry.PatientPublisher;
import workshop.deadletter.retry.Retry;

/**
 * Spring acks when a listener returns. When one throws, {@link SpringShop} has the message parked. So a listener must
 * not throw because a server is down: it waits, and hands the message back only if the application stops meanwhile.
 */
record Listeners(Orders orders, Retry retry, PatientPublisher copies, RabbitListenerEndpointRegistry containers) {
    @RabbitListener(id = Topology.DEADLINES, queues = Topology.DEADLINES)
    void onDeadline(Message message) throws Exception {
        try {
            Outage.waitOut(
                    () -> orders.deadlinePassed(message.getBody()),
                    Orders::isOutage,
                    () -> isStopping(Topology.DEADLINES));
        } catch (JedisException | InterruptedException stopping) {
            throw new ImmediateRequeueAmqpException("stopping while Redis is down", stopping);
        }
    }

    @RabbitListener(id = Topology.SHIPMENTS, queues = Topology.SHIPMENTS)
    void onParcel(Message message, Channel channel) throws IOException {
        Optional<Retry.Next> next = retry.attempt(ExactProperties.of(message), message.getBody());
        if (next.isPresent()) {
            Copier copier = new Copier(copies.publisher(), next.get(), message.getBody());
            switch (copier.send(channel.getConnection().getFrameMax(), () -> isStopping(Topology.SHIPMENTS))) {
                case ACK -> {}
                case PARK -> throw new AmqpRejectAndDontRequeueException("it could not be copied");
                case HAND_BACK -> throw new ImmediateRequeueAmqpException("stopping before a copy was confirmed");
            }
        }
    }

    private boolean isStopping(String id) {
        return !(containers.getListenerContainer(id) instanceof AbstractMessageListenerContainer container
                && container.isActive());
    }
}
