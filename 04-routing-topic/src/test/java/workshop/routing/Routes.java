package workshop.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static workshop.lab.journal.Kind.BIND;

import com.rabbitmq.client.Channel;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import workshop.lab.Sandbox;

/** Sends many keys through a topic exchange, and compares what each queue got with what it wants. */
final class Routes {
    private static final String EMPTY_KEY = "the empty key";

    private final Set<String> sent = new LinkedHashSet<>();
    private final Sandbox lab;
    private final String exchange;

    Routes(Sandbox lab, String exchange) {
        this.lab = lab;
        this.exchange = exchange;
    }

    /** Every key of one, two or three of these words. */
    static Stream<String> shortKeys(String... words) {
        List<String> keys = new ArrayList<>(List.of(words));
        for (int i = 0; i < words.length * (words.length + 1); i++) {
            for (String word : words) {
                keys.add(keys.get(i) + "." + word);
            }
        }
        return keys.stream();
    }

    /** Each form with ever more words in place of its "...", so that no list of lengths covers them. */
    static Stream<String> longKeys(String... forms) {
        return IntStream.of(1, 2, 3, 4, 5, 7, 60)
                .boxed()
                .flatMap(words -> Stream.of(forms).map(form -> form.replace("...", ".x".repeat(words) + ".")));
    }

    /** Sends each key that it has not sent before, as its own body. */
    void send(Stream<String> keys) throws Exception {
        Channel channel = lab.queues().channel();
        for (String key : keys.toList()) {
            if (sent.add(key)) {
                channel.basicPublish(exchange, key, null, key.getBytes(UTF_8));
            }
        }
        channel.waitForConfirmsOrDie(20_000);
    }

    /** Empties the queue. It must hold the keys that it wants, and no others. */
    void expect(String queue, Predicate<String> wants, String wish) throws Exception {
        Set<String> got = takeAll(queue);
        List<String> missed = firstFew(sent, wants.and(key -> !got.contains(key)));
        List<String> unwanted = firstFew(got, wants.negate());
        if (!missed.isEmpty()) {
            throw failure(queue, "missed", missed, wish);
        }
        if (!unwanted.isEmpty()) {
            throw failure(queue, "should not have got", unwanted, wish);
        }
    }

    /** The verdict then shows this queue's bindings, and no other events. */
    private AssertionError failure(String queue, String mistake, List<String> keys, String wish) {
        List<String> bindings =
                lab.journal().events(BIND.and(event -> event.queue().equals(queue) && !event.isSwallowed())).stream()
                        .map(event -> event.toString().replaceFirst(".* binds ", "the answer binds "))
                        .distinct()
                        .toList();
        lab.journal().forgetEvents();
        bindings.forEach(binding -> lab.journal().note("", binding));
        String first = keys.get(0).equals(EMPTY_KEY) ? EMPTY_KEY : "the key " + keys.get(0);
        lab.journal().note("", first + " is sent to " + exchange);
        return new AssertionError(queue + " " + mistake + ": " + String.join(", ", keys) + ".\n" + wish);
    }

    private static List<String> firstFew(Collection<String> keys, Predicate<String> wrong) {
        return keys.stream()
                .filter(wrong)
                .limit(3)
                .map(key -> key.isEmpty() ? EMPTY_KEY : key)
                .toList();
    }

    private Set<String> takeAll(String queue) throws Exception {
        int count = lab.queues().ready(queue);
        BlockingQueue<String> arrived = new LinkedBlockingQueue<>();
        lab.queues()
                .channel()
                .basicConsume(
                        queue,
                        /* autoAck= */ true,
                        (tag, got) -> arrived.add(new String(got.getBody(), UTF_8)),
                        tag -> {});
        Set<String> keys = new LinkedHashSet<>();
        for (int i = 0; i < count; i++) {
            keys.add(arrived.take());
        }
        return keys;
    }
}
