package workshop.idempotency;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.RedisClient;
import workshop.idempotency.Store.Result;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class StoresTest {
    private static final List<Payment> ONE = List.of(Bank.payment("payment-1"));

    @ParameterizedTest
    @EnumSource(names = {"REDIS", "SQL", "POSTGRES"})
    void aRefusedPaymentLeavesNoMarkerAndSparesItsBatch(Bank bank, Sandbox lab) throws Exception {
        Store store = bank.store(lab, Store.WINDOW);
        Payment fills = new Payment("1", "full", Long.MAX_VALUE);

        assertThat(store.apply(List.of(fills, fills, new Payment("2", "full", 1), new Payment("3", "other", 3), fills)))
                .containsExactly(Result.APPLIED, Result.REPEAT, Result.REFUSED, Result.APPLIED, Result.REPEAT);
        assertThat(store.apply(List.of(new Payment("2", "other", 1)))).containsExactly(Result.APPLIED);
        assertThat(bank.balances(lab)).isEqualTo(Map.of("full", Long.MAX_VALUE, "other", 4L));
    }

    @ParameterizedTest
    @EnumSource(names = {"REDIS", "SQL", "POSTGRES"})
    void aRepeatAfterTheWindowTakesEffectAgain(Bank bank, Sandbox lab) throws Exception {
        Store store = bank.store(lab, Duration.ofMillis(50));
        store.apply(ONE);

        Wait.until("the marker is gone", () -> store.apply(ONE).contains(Result.APPLIED));

        assertThat(bank.balances(lab)).isEqualTo(Map.of("payment-1", 2L));
    }

    @Test
    void aBrokenBalancesKeyIsAnOutageAndLeavesNoMarker(Sandbox lab) throws Exception {
        RedisClient redis = Bank.redis(lab);
        Store store = new RedisConsumer(redis, Store.WINDOW);
        redis.set(RedisConsumer.BALANCES, "not a hash");

        assertThatThrownBy(() -> store.apply(ONE)).isInstanceOf(Store.Unavailable.class);

        redis.del(RedisConsumer.BALANCES);
        assertThat(store.apply(ONE)).containsExactly(Result.APPLIED);
    }

    @Test
    void whatRedisHasNotSavedIsLostMarkerAndEffectTogether(Sandbox lab) throws Exception {
        RedisClient redis = Bank.redis(lab);
        Store store = new RedisConsumer(redis, Store.WINDOW);
        List<Payment> unsaved = List.of(Bank.payment("payment-2"));
        store.apply(ONE);
        redis.configSet("appendonly", "no");
        store.apply(unsaved);

        lab.redis().kill();
        lab.redis().start();

        assertThat(Bank.REDIS.balances(lab)).isEqualTo(Map.of("payment-1", 1L));
        assertThat(store.applyPatiently(ONE, () -> false)).containsExactly(Result.REPEAT);
        assertThat(store.apply(unsaved)).containsExactly(Result.APPLIED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "account", "account -1", "account 1e3", "account 1234567890123456789", " 5"})
    void aBodyThatIsNotAPaymentIsRefused(String body) {
        assertThatThrownBy(() -> Payment.from("id", body.getBytes(UTF_8)))
                .hasMessageContaining("whole number of cents");
    }

    @Test
    void aCharacterOfTheNoteIsNeverCutInTwo() {
        for (String account : List.of("a", "ab", "abc", "abcd", "😀".repeat(64))) {
            Payment payment = new Payment("id", account, 999_999_999_999_999_999L);

            assertThat(Payment.from("id", payment.body("😀".repeat(200)))).isEqualTo(payment);
        }
    }
}
