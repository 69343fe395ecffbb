package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.http.client.HttpClientException;
import com.rabbitmq.http.client.domain.PolicyInfo;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class PoliciesTest {
    @Test
    void aPolicyCannotSetTheTypeOfAQueue(Sandbox lab) {
        lab.queues().policy("allowed", ".*", Map.of("max-length", 1));

        for (String key : List.of("x-queue-type", "queue-type")) {
            assertThatThrownBy(() -> lab.queues().policy("type", ".*", Map.of(key, "quorum")))
                    .isInstanceOfSatisfying(
                            HttpClientException.class,
                            e -> assertThat(e.status()).isEqualTo(400));
        }
    }

    /** The operator policy pushes the first order out, and the policy says where it goes. */
    @Test
    void anOperatorPolicyAppliesBesideAPolicy(Sandbox lab) throws Exception {
        lab.queues()
                .policy(
                        "ours",
                        "^orders$",
                        Map.of("max-length", 100, "dead-letter-exchange", "", "dead-letter-routing-key", "overflow"));
        PolicyInfo cap = new PolicyInfo("^orders$", /* priority= */ 0, "queues", Map.of("max-length", 1));
        lab.management().declareOperatorPolicy(lab.vhost(), "theirs", cap);
        Channel channel = lab.channel();
        for (String queue : List.of("orders", "overflow")) {
            channel.queueDeclare(queue, /* durable= */ true, /* exclusive= */ false, /* autoDelete= */ false, Map.of());
        }

        lab.queues().publish("", "orders", List.of("order 1", "order 2"));

        Wait.until("an order is pushed out", () -> lab.queues().ready("overflow") == 1);
        assertThat(lab.queues().drainTexts("overflow")).containsExactly("order 1");
        assertThat(lab.queues().drainTexts("orders")).containsExactly("order 2");
    }
}
