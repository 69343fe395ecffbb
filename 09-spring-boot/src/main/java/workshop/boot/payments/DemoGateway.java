package workshop.boot.payments;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Takes no money; replace it. It fails twice for the customer "flaky", and four times for "unlucky". */
@Component
class DemoGateway implements PaymentGateway {
    private static final Logger log = LoggerFactory.getLogger(DemoGateway.class);
    private static final Map<String, Integer> FAILURES = Map.of("flaky", 2, "unlucky", 4);

    private final Map<String, Integer> calls = new ConcurrentHashMap<>();

    @Override
    public void charge(String idempotencyKey, OrderPlaced order) {
        Integer failures = FAILURES.get(order.customer());
        if (failures != null && calls.merge(idempotencyKey, 1, Integer::sum) <= failures) {
            throw new IllegalStateException("the payment provider did not answer");
        }
        log.info("Charged {} cents for order {}", order.cents(), order.orderId());
    }
}
