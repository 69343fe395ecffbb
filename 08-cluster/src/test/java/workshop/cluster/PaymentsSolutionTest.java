package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import java.util.List;
import org.junit.jupiter.api.Test;
import workshop.cluster.solution.Payments;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

class PaymentsSolutionTest extends PaymentsCheck {
    @Override
    Class<?> answer() {
        return Payments.class;
    }

    @Test
    void aPaymentThatRunsOutOfDeliveriesIsParked(Sandbox lab) throws Exception {
        Channel channel = lab.channel();
        Payments.declare(channel);
        lab.queues().publish("", "lesson08.payments", List.of("payment 1"));

        channel.basicConsume(
                "lesson08.payments",
                /* autoAck= */ false,
                (tag, delivery) -> channel.basicReject(delivery.getEnvelope().getDeliveryTag(), /* requeue= */ true),
                tag -> {});

        Wait.until("the payment is parked", () -> lab.queues().ready("lesson08.payments.parked") == 1);
        assertThat(lab.queues().drainTexts("lesson08.payments.parked")).containsExactly("payment 1");
    }
}
