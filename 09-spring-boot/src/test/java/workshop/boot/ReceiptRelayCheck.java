package workshop.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.fail;
import static workshop.lab.Require.require;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.lab.journal.Kind.RETURN;

import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.springframework.amqp.rabbit.core.RabbitTemplate;
import workshop.boot.exercise.ReceiptRelay;
import workshop.lab.ExerciseCheck;
import workshop.lab.Life;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Compares the ids that the answer returns with what the queues hold. */
@ExerciseCheck
class ReceiptRelayCheck {
    private static final String QUEUE = "lesson09.receipts.";
    private static final List<String> SHOPS = List.of("open", "full", "open", "open", "gone", "full", "open");

    private static final Duration PATIENCE = Duration.ofMillis(500);

    interface Answer {
        Set<String> send(Map<String, String> shopByReceiptId, Duration patience) throws Exception;
    }

    Class<?> answer() {
        return ReceiptRelay.class;
    }

    @Test
    void itReturnsExactlyTheReceiptsThatAQueueHasTaken(Sandbox lab) throws Exception {
        SmallBoot.declare(lab, QUEUE + "open", /* full= */ false);
        SmallBoot.declare(lab, QUEUE + "full", /* full= */ true);
        RabbitTemplate rabbit = new SmallBoot(lab).startWith().getBean(RabbitTemplate.class);
        Answer answer = new Life(lab).load(Answer.class, answer(), rabbit);
        Link link = lab.network().link();

        link.before(CONFIRM, ReceiptRelayCheck::slowly);
        mixedBatch(lab, answer, SHOPS);
        // The same ids again, as after a failure. This time some that were refused are taken, and the reverse.
        mixedBatch(lab, answer, List.of("gone", "open", "full", "open", "open"));

        link.before(RETURN, ReceiptRelayCheck::slowly);
        mixedBatch(lab, answer, List.of("gone"));
        // So many that an equal share of the patience is too short for a slow confirm.
        link.before(CONFIRM, ReceiptRelayCheck::slowly);
        mixedBatch(lab, answer, Collections.nCopies(100, "open"));

        link.before(PUBLISH.number(21), link::swallowRequests);
        try {
            silence(lab, answer, rabbit);
        } finally {
            link.cut();
        }
    }

    private static void slowly() {
        Wait.upTo(Duration.ofMillis(250), () -> false);
    }

    private static void mixedBatch(Sandbox lab, Answer answer, List<String> shops) throws Exception {
        Map<String, String> receipts = receipts(shops);
        Set<String> taken = Set.copyOf(answer.send(new LinkedHashMap<>(receipts), Duration.ofSeconds(10)));
        for (String id : taken) {
            require(receipts.containsKey(id), "send returned %s, which it was not given in this call.", id);
        }
        receipts.forEach((id, shop) -> require(
                !shop.equals("full") || !taken.contains(id),
                "A full queue refused %s, and send returned it as taken. The caller deletes it, and it is lost.",
                id));
        receipts.forEach((id, shop) -> require(
                !shop.equals("gone") || !taken.contains(id),
                "%s reached no queue, and send returned it as taken. The broker confirms such a message too, after it has returned it.",
                id));
        List<String> arrived = lab.queues().drainTexts(QUEUE + "open");
        receipts.forEach((id, shop) -> {
            if (shop.equals("open")) {
                require(
                        taken.contains(id),
                        "The queue of %s takes everything, and send did not return it. The caller will send it again.",
                        id);
                int copies = Collections.frequency(arrived, "receipt " + id);
                require(copies == 1, "send returned %s as taken, and its queue holds %d copies of it.", id, copies);
            }
        });
    }

    /** The broker gets 20 of 100 receipts. Waiting for each of the others in turn would take 40 seconds. */
    private static void silence(Sandbox lab, Answer answer, RabbitTemplate rabbit) throws Exception {
        long start = System.nanoTime();
        Set<String> confirmedEarly = confirmedBefore(start + PATIENCE.toNanos() / 2, rabbit);
        Set<String> taken = sendOrFail(answer, receipts(Collections.nCopies(100, "open")));
        long waited = System.nanoTime() - start;
        List<String> arrived = lab.queues().drainTexts(QUEUE + "open");
        require(
                taken.stream().allMatch(id -> arrived.contains("receipt " + id)),
                "The broker never got some receipts and never answered, and send returned them as taken.");
        require(
                waited > PATIENCE.toNanos() * 0.9,
                "send had a patience of 500 ms, and gave up sooner. A slow confirm then causes a repeat.");
        require(
                taken.stream().map(id -> "receipt " + id).toList().containsAll(confirmedEarly),
                "The broker confirmed some receipts before it fell silent, and send did not return them all.");
    }

    /** Collects bodies. On a busy machine it collects fewer, so that a right answer still passes. */
    private static Set<String> confirmedBefore(long nanos, RabbitTemplate rabbit) {
        Set<String> bodies = ConcurrentHashMap.newKeySet();
        rabbit.setCorrelationDataPostProcessor((receipt, answer) -> {
            if (answer != null) {
                var unused = answer.getFuture().thenAccept(confirm -> {
                    if (confirm.ack() && System.nanoTime() - nanos < 0) {
                        bodies.add(new String(receipt.getBody(), UTF_8));
                    }
                });
            }
            return answer;
        });
        return bodies;
    }

    private static Set<String> sendOrFail(Answer answer, Map<String, String> receipts) throws InterruptedException {
        var call = new FutureTask<>(() -> answer.send(receipts, PATIENCE));
        new Thread(call, "answer").start();
        try {
            return call.get(5, SECONDS);
        } catch (TimeoutException e) {
            return fail(
                    "The broker is silent. send had a patience of 500 ms for all receipts together, and is still waiting after 5 seconds."
                            + " Outside invoke, a send also waits for a new channel.");
        } catch (ExecutionException e) {
            return fail("The broker is silent, and send threw " + e.getCause()
                    + ". It should return the receipts that were taken.");
        } finally {
            call.cancel(/* mayInterruptIfRunning= */ true);
        }
    }

    private static Map<String, String> receipts(List<String> shops) {
        Map<String, String> receipts = new LinkedHashMap<>();
        shops.forEach(shop -> receipts.put("crème-" + (receipts.size() + 1), shop));
        return receipts;
    }
}
