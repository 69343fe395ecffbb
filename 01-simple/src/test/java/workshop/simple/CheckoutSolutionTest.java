package workshop.simple;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import java.util.AbstractList;
import java.util.List;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import workshop.lab.Sandbox;
import workshop.simple.solution.Checkout;

class CheckoutSolutionTest extends CheckoutCheck {
    @Override
    Class<?> answer() {
        return Checkout.class;
    }

    @Test
    void throwsIfTheQueueIsDeletedDuringTheBatch(Sandbox lab) throws Exception {
        Channel operator = lab.channel();
        List<String> orders = new AbstractList<>() {
            @Override
            public String get(int index) {
                Assertions.assertDoesNotThrow(() -> operator.queueDelete(Hello.QUEUE));
                return "tea";
            }

            @Override
            public int size() {
                return 1;
            }
        };

        assertThatThrownBy(() -> Checkout.send(lab.factory(), orders)).hasMessageContaining("came back");
    }
}
