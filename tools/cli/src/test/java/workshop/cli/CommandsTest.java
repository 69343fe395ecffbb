package workshop.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.http.client.domain.ExchangeInfo;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisClient;
import workshop.common.Redis;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

@LabTest
class CommandsTest {
    private Learner learner;

    @BeforeEach
    void copyTheWorkshop(Sandbox lab) throws Exception {
        learner = new Learner(lab);
    }

    @Test
    void checkTellsByItsExitStatusAndListIsNeverStale() throws Exception {
        Map<String, String> abroad = Map.of("JAVA_TOOL_OPTIONS", "-Duser.language=tr -Duser.country=TR");
        assertThat(learner.types(abroad, "CHECK").awaitSuccess().output()).contains("3 of 3 solved");
        assertThat(learner.types("list").awaitSuccess().output())
                .contains("✓ 01.3")
                .doesNotContain("Checking");

        learner.startCheckoutWith("not Java");

        assertThat(learner.types("list").awaitSuccess().output()).contains("· 01.3", "2 of 3 solved");
        assertThat(learner.types("check", "1.3").awaitExit()).isEqualTo(1);
        Child noBroker = learner.types(Map.of("WORKSHOP_BACKEND", "clouds"), "check", "1.2");
        assertThat(noBroker.awaitExit()).isEqualTo(2);
        assertThat(noBroker.output()).contains("could not be checked", "'clouds'");
        assertThat(learner.types("list").awaitSuccess().output()).contains("✓ 01.2");
    }

    @Test
    void runPassesArgumentsAsTypedWhileAnExerciseIsBroken(Sandbox lab) throws Exception {
        learner.startCheckoutWith("not Java");

        learner.types("run", "1", "producer", "hi there", "-x", "@pom.xml", "--", "$HOME")
                .awaitSuccess();

        assertThat(lab.drainTexts("lesson01.hello")).containsExactly("hi there", "-x", "@pom.xml", "--", "$HOME");
    }

    @Test
    void runTellsTheStoryOnServersOfItsOwn(Sandbox lab) {
        Child story = learner.types("run", "01").awaitSuccess();

        assertThat(story.output()).containsSubsequence("producer   | Sent: order 1", "consumer   | Received: order 1");
        assertThat(lab.management().getQueues(lab.vhost())).isEmpty();
    }

    @Test
    void hintGivesOneMoreEachTime() {
        assertThat(learner.types("hint", "1.2").awaitSuccess().output())
                .contains("Hint 1 of 2")
                .doesNotContain("Hint 2");
        assertThat(learner.types("hint", "1.2").awaitSuccess().output())
                .contains("Hint 1 of 2", "Hint 2 of 2", "await()");
        assertThat(learner.types("hint", "1.2").awaitSuccess().output()).doesNotContain("Hint 3");
    }

    @Test
    void anUnknownNameIsAnErrorThatListsTheRealOnes() {
        Map<Child, String> mistakes = Map.of(
                learner.types("run", "9"), "01-simple",
                learner.types("run", "1", "Sender"), "Consumer, Producer",
                learner.types("check", "1.9"), "01.3 One connection");

        mistakes.forEach((command, expected) -> {
            assertThat(command.awaitExit()).isEqualTo(2);
            assertThat(command.output()).contains(expected).doesNotContain("\tat ");
        });
    }

    @Test
    void resetDeletesOneLessonAndNothingElse(Sandbox lab) throws Exception {
        learner.copy("07-idempotency");
        Channel channel = lab.channel();
        RedisClient redis = lab.closeLater(Redis.at(lab.redisUrl()));
        List<String> others = List.of("lesson06.orders", "lesson070.orders", "my.lesson07.orders");
        for (String name : List.of("lesson07.orders", others.get(0), others.get(1), others.get(2))) {
            channel.queueDeclare(name, true, false, false, Map.of());
            channel.exchangeDeclare(name, "fanout");
            redis.set(name, "1");
        }

        learner.types("reset", "7").awaitSuccess();

        assertThat(lab.management().getQueues(lab.vhost()))
                .map(QueueInfo::getName)
                .containsExactlyInAnyOrderElementsOf(others);
        assertThat(lab.management().getExchanges(lab.vhost()))
                .map(ExchangeInfo::getName)
                .containsAll(others)
                .doesNotContain("lesson07.orders");
        assertThat(redis.keys("*")).containsExactlyInAnyOrderElementsOf(others);
    }

    @Test
    void doctorSaysWhatWorksAndWhatIsMissing(Sandbox lab) {
        assertThat(learner.types("doctor").awaitSuccess().output())
                .contains(
                        "✓ Java", "✓ Private servers", "✓ RABBITMQ_URL: RabbitMQ 4.", "✓ Management UI", "✗ REDIS_URL");

        Child ill = learner.types(
                Map.of("WORKSHOP_BACKEND", "clouds", "RABBITMQ_URL", lab.url().replace("guest:guest", "ann:s3cret")),
                "doctor");
        assertThat(ill.awaitExit()).isEqualTo(1);
        assertThat(ill.output())
                .contains("✗ Private servers", "refused the user 'ann'")
                .doesNotContain("s3cret");
    }
}
