package workshop.idempotency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisClient;
import workshop.idempotency.token.OneTimeToken;
import workshop.idempotency.token.OneTimeToken.Answer;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

@LabTest
class TokenTest {
    @Test
    void aFormSubmittedManyTimesAtOncePlacesOneOrder(Sandbox lab) {
        RedisClient redis = Bank.redis(lab);
        String token = OneTimeToken.issue(redis);

        List<Answer> answers = IdsTest.inThreads(5, thread -> OneTimeToken.submit(redis, token, "tea"));

        assertThat(answers).containsOnlyOnce(Answer.PLACED).containsOnly(Answer.PLACED, Answer.ALREADY_PLACED);
        assertThat(OneTimeToken.submit(redis, "never issued", "coffee")).isEqualTo(Answer.EXPIRED);
        assertThat(redis.lrange(OneTimeToken.ORDERS, 0, -1)).containsExactly("tea");
        assertThat(redis.ttl(OneTimeToken.TOKEN + token)).isPositive();
        assertThat(lab.launch("form", OneTimeToken.class).awaitSuccess().lines())
                .endsWith("First click: PLACED", "Second click: ALREADY_PLACED");
    }

    @Test
    void anOrderThatFailsLeavesItsTokenGood(Sandbox lab) {
        RedisClient redis = Bank.redis(lab);
        String token = OneTimeToken.issue(redis);
        redis.set(OneTimeToken.ORDERS, "not a list");

        assertThatThrownBy(() -> OneTimeToken.submit(redis, token, "tea")).hasMessageContaining("WRONGTYPE");

        redis.del(OneTimeToken.ORDERS);
        assertThat(OneTimeToken.submit(redis, token, "tea")).isEqualTo(Answer.PLACED);
    }
}
