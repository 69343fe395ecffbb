package workshop.view.scene;

import com.rabbitmq.http.client.Client;
import com.rabbitmq.http.client.domain.BindingInfo;
import com.rabbitmq.http.client.domain.ExchangeInfo;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.util.List;
import java.util.Objects;

/** What the management API says that RabbitMQ has: the things that were made before the journal began, or past it. */
public record Survey(List<ExchangeInfo> exchanges, List<QueueInfo> queues, List<BindingInfo> bindings) {
    public static final Survey EMPTY = new Survey(List.of(), List.of(), List.of());

    public static Survey of(Client management) {
        return new Survey(management.getExchanges(), management.getQueues(), management.getBindings());
    }

    /** Empty if that virtual host is gone. */
    public static Survey of(Client management, String vhost) {
        return new Survey(
                Objects.requireNonNullElse(management.getExchanges(vhost), List.of()),
                Objects.requireNonNullElse(management.getQueues(vhost), List.of()),
                Objects.requireNonNullElse(management.getBindings(vhost), List.of()));
    }
}
