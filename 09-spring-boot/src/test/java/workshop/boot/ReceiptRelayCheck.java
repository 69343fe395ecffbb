package workshop.boot;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.fail;
import static workshop.boot.SmallBoot.require;
import static workshop.lab.journal.Kind.CONFIRM;

import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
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
        Answer answer = new Life(lab)
                .load(Answer.class, answer(), new SmallBoot(lab).startWith().getBean(RabbitTemplate.class));
        Link link = lab.network().link();

        link.before(CONFIRM, () -> Wait.upTo(Duration.ofMillis(250), () -> false)); // a slow disk
        mixedBatch(lab, answer, SHOPS);
        // The same ids again, as after a failure. This time some that were refused are taken, and the reverse.
        mixedBatch(lab, answer, List.of("gone", "open", "full", "open", "open"));

        link.swallowRequests();
        try {
            silence(answer);
        } finally {
            link.cut();
        }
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

    /** Waiting for each receipt in turn would take 20 seconds. */
    private static void silence(Answer answer) throws Exception {
        var call =
                new FutureTask<>(() -> answer.send(receipts(Collections.nCopies(100, "open")), Duration.ofMillis(200)));
        new Thread(call, "answer").start();
        try {
            require(
                    call.get(4, SECONDS).isEmpty(),
                    "The broker never got these receipts and never answered, and send returned some as taken.");
        } catch (TimeoutException e) {
            fail(
                    "The broker is silent. send had a patience of 200 ms for all receipts together, and is still waiting after 4 seconds.");
        } catch (ExecutionException e) {
            fail("The broker is silent, and send threw " + e.getCause()
                    + ". It should return the receipts that were taken: none.");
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
