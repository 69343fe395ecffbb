package workshop.view;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.view.scene.Step;

@LabTest
class RoutingTest {
    private static final List<String> TYPES = List.of("topic", "topic", "direct", "headers", "fanout");
    private static final int QUEUES = 12;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void thePageRoutesAsRabbitMqDoes(long seed, Sandbox lab) throws Exception {
        Random random = new Random(seed);
        Watcher page = new Watcher(lab);
        Channel channel = lab.channel();
        for (int i = 0; i < TYPES.size(); i++) {
            Map<String, Object> alternate = i % 2 == 0 ? Map.of("alternate-exchange", "x" + (i + 1) % 5) : Map.of();
            channel.exchangeDeclare("x" + i, TYPES.get(i), false, false, alternate);
        }
        for (int i = 0; i < QUEUES; i++) {
            channel.queueDeclare("q" + i, false, true, false, null);
            for (int bindings = 0; bindings < 2; bindings++) {
                String exchange = "x" + random.nextInt(5);
                String pattern = key(random, "a", "b", "*", "#").replace("#.#.#", "#.#"); // 4.3.5 allows only two
                channel.queueBind("q" + i, exchange, pattern, wanted(random));
            }
        }
        for (int i = 0; i < 3; i++) {
            String key = key(random, "a", "b", "#");
            channel.exchangeBind("x" + random.nextInt(5), "x" + random.nextInt(5), key, wanted(random));
        }
        channel.confirmSelect();
        for (int i = 0; i < 300; i++) {
            var properties = new AMQP.BasicProperties.Builder().headers(headers(random));
            channel.basicPublish("x" + random.nextInt(5), key(random, "a", "b"), properties.build(), new byte[0]);
        }
        channel.waitForConfirmsOrDie(30_000);

        for (int i = 0; i < QUEUES; i++) {
            assertThat(page.ready("q" + i)).as("q" + i).isEqualTo(channel.messageCount("q" + i));
        }
    }

    @Test
    void eachBoundQueueGetsItsReason(Sandbox lab) throws Exception {
        Watcher page = new Watcher(lab);
        Channel channel = lab.channel();
        for (String key : List.of("order.#", "*.paid")) {
            channel.queueDeclare(key, true, false, false, null);
            channel.queueBind(key, "amq.topic", key);
        }
        channel.basicPublish("amq.topic", "order.placed", null, new byte[0]);

        assertThat(page.steps("publish").get(0).reasons())
                .map(Step.Reason::why)
                .containsExactly(
                        "at amq.topic, the key \"order.placed\" matches the binding \"order.#\"",
                        "at amq.topic, the key \"order.placed\" does not match the binding \"*.paid\"");
    }

    private static String key(Random random, String... words) {
        return Stream.generate(() -> words[random.nextInt(words.length)])
                .limit(random.nextInt(4))
                .collect(joining("."));
    }

    private static Map<String, Object> wanted(Random random) {
        Map<String, Object> arguments = headers(random);
        arguments.put(
                "x-match", List.of("all", "any", "all-with-x", "any-with-x").get(random.nextInt(4)));
        return arguments;
    }

    private static Map<String, Object> headers(Random random) {
        Map<String, Object> headers = new HashMap<>();
        for (String name : List.of("size", "x-size")) {
            if (random.nextBoolean()) {
                headers.put(name, List.of(1, 1L, "1", 2).get(random.nextInt(4)));
            }
        }
        return headers;
    }
}
