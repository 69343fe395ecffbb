package workshop.deadletter;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.deadletter.solution.Refunds;
import workshop.lab.Sandbox;

class RefundsSolutionTest extends RefundsCheck {
    @Override
    Class<?> answer() {
        return Refunds.class;
    }

    @Test
    void aCopyCannotExpireStrayOrBeRefusedForItsSender(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Topology.declareQueue(channel, Refunds.PARKED, Map.of());
        Topology.declareQueue(channel, "lesson06.audit", Map.of());
        AMQP.BasicProperties failed = Fixtures.properties()
                .expiration("1")
                .userId("somebody-else")
                .headers(Map.of("CC", List.of("lesson06.audit"), "attempts", Long.MAX_VALUE))
                .build();

        new Refunds(Fixtures.publisher(lab)).retryOrPark(failed, new byte[0]);

        Thread.sleep(50);
        assertThat(lab.queues().ready("lesson06.audit")).isZero();
        assertThat(lab.queues().drain(Refunds.PARKED).get(0).getProps().getHeaders())
                .containsKeys("original-CC", "original-expiration", "original-user-id", "parked-from");
    }
}
