package workshop.durability;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ConfirmListener;
import com.rabbitmq.client.MessageProperties;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import workshop.durability.checking.Sending;
import workshop.durability.exercise.Receipts;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;

@ExerciseCheck
class ReceiptsCheck {
    private interface Step {
        void accept(int number) throws Exception;
    }

    private static final String QUEUE = "lesson05.receipts";

    record Answer(ConfirmListener listener, BiConsumer<Long, String> expect) {}

    Answer answer(Consumer<String> onAccepted, Consumer<String> onRefused) {
        Receipts receipts = new Receipts(onAccepted, onRefused);
        return new Answer(receipts, receipts::expect);
    }

    /** How the broker groups and orders its answers is up to timing, so the awkward cases are replayed here. */
    @Test
    @Order(1)
    void answersMayComeInAnyOrderAndCoverMany(Sandbox lab) throws Exception {
        ConfirmReplay channel = new ConfirmReplay(lab, this::answer);
        for (long n = 1; n <= 8; n++) {
            channel.publish(n, "order " + n);
        }
        channel.ack(2, /* multiple= */ false);
        channel.ack(4, /* multiple= */ true);
        channel.nack(6, /* multiple= */ false);
        channel.nack(7, /* multiple= */ true);
        channel.publish(9, "order 6"); // a refused order is sent again, under a new number
        channel.ack(9, /* multiple= */ false);
        channel.publish(10, "order 8"); // two customers can order the same thing
        channel.ack(8, /* multiple= */ true);
        channel.nack(10, /* multiple= */ true);
        channel.publish(11, "order 11"); // and one call can answer for both
        channel.publish(12, "order 11");
        channel.ack(12, /* multiple= */ true);
        channel.publish(13, "order 13");
        channel.publish(14, "order 13");
        channel.nack(14, /* multiple= */ true);
        channel.publish(15, " Crème brûlée\n");
        channel.publish(16, "");
        channel.ack(16, /* multiple= */ true);

        lab.journal().forgetEvents();
        replayALongDay(lab);

        lab.journal().forgetEvents();
        for (long n = 17; n <= 3_000; n++) {
            channel.publish(n, "order " + n);
        }
        channel.ack(3_000, /* multiple= */ true);
    }

    /** Two channels, each with its own Receipts. Other code publishes on them too, so some numbers have no order. */
    private void replayALongDay(Sandbox lab) throws Exception {
        Random random = new Random(5);
        List<ConfirmReplay> channels =
                List.of(new ConfirmReplay(lab, this::answer), new ConfirmReplay(lab, this::answer));
        long next = 1;
        for (int burst = 0; burst < 60; burst++) {
            long first = next;
            next += 1 + random.nextInt(burst % 20 == 19 ? 400 : 6);
            for (ConfirmReplay channel : channels) {
                for (long n = first; n < next; n++) {
                    channel.publish(
                            n, random.nextInt(10) == 0 ? null : "order " + (channels.indexOf(channel) * 10_000L + n));
                }
            }
            for (ConfirmReplay channel : channels) {
                for (int answers = 0; answers < 3 && !channel.unanswered().isEmpty(); answers++) {
                    List<Long> open = channel.unanswered();
                    channel.answer(open.get(random.nextInt(open.size())), random.nextBoolean(), random.nextBoolean());
                }
            }
        }
    }

    @Test
    @Order(2)
    void everyCustomerHearsTheTruthFromARealBroker(Sandbox lab) throws Exception {
        Fixtures.declareClassic(lab, QUEUE, 40);
        List<String> accepted = Collections.synchronizedList(new ArrayList<>());
        List<String> refused = Collections.synchronizedList(new ArrayList<>());
        Answer answer = answer(accepted::add, refused::add);
        Channel channel = lab.channel();
        channel.addConfirmListener(answer.listener());
        channel.confirmSelect();
        List<String> orders = Ledger.ids("order ", 60);
        for (String order : orders) {
            answer.expect().accept(channel.getNextPublishSeqNo(), order);
            channel.basicPublish("", QUEUE, MessageProperties.PERSISTENT_TEXT_PLAIN, order.getBytes(UTF_8));
        }
        channel.waitForConfirms(20_000); // listeners are called first

        assertThat(List.of(sorted(accepted), sorted(refused)))
                .withFailMessage(
                        "Sent 60 orders. The broker accepted 40 and refused 20, as the queue was full.%n"
                                + "Customers were told: %d accepted, %d refused. Each order needs its own answer, once.",
                        accepted.size(), refused.size())
                .isEqualTo(List.of(sorted(orders.subList(0, 40)), sorted(orders.subList(40, 60))));
    }

    @Test
    @Order(3)
    void answersComeOnAnotherThreadThanTheOrders(Sandbox lab) throws Exception {
        int orders = 20_000;
        AtomicInteger published = new AtomicInteger();
        AtomicInteger answered = new AtomicInteger();
        AtomicInteger told = new AtomicInteger();
        Answer answer = answer(order -> told.incrementAndGet(), order -> {});
        AtomicBoolean oneHasEnded = new AtomicBoolean();
        Sending publishing = inStep(lab, orders, oneHasEnded, n -> n <= answered.get() + 200, n -> {
            answer.expect().accept((long) n, "order " + n);
            published.incrementAndGet();
        });
        Sending answering = inStep(lab, orders, oneHasEnded, n -> n <= published.get(), n -> {
            answer.listener().handleAck(n, /* multiple= */ n % 50 == 0);
            answered.incrementAndGet();
        });

        String cause = "One thread called expect while another called handleAck, and not each customer was told once.\n"
                + "The listener runs on the connection's thread, so what holds the orders must be safe for two threads.";
        assertThat(publishing.failure(cause) == null && answering.failure(cause) == null && told.get() == orders)
                .withFailMessage(cause)
                .isTrue();
    }

    @Test
    @Order(4)
    void noOrderIsForgottenWhileTheBrokerIsSlow() throws Exception {
        int orders = 101_000;
        AtomicInteger told = new AtomicInteger();
        Answer answer = answer(order -> told.incrementAndGet(), order -> {});
        WeakReference<String> first = expectWeakly(answer, 1);
        for (long n = 2; n <= orders; n++) {
            answer.expect().accept(n, "order " + n);
        }
        answer.listener().handleAck(orders, /* multiple= */ false);
        answer.listener().handleAck(orders - 1, /* multiple= */ true);

        assertThat(told.get())
                .withFailMessage(
                        "%d orders were waiting. One ack covered the newest, and the next all others. %d customers were told.%n"
                                + "Keep each order until its answer, however many are waiting.",
                        orders, told.get())
                .isEqualTo(orders);

        WeakReference<Object> garbage = new WeakReference<>(new Object());
        try {
            System.gc();
        } finally {
            Reference.reachabilityFence(answer);
        }
        assertThat(garbage.refersTo(null) && !first.refersTo(null)) // a JVM may ignore the call to gc
                .withFailMessage(
                        "Every customer has been told, and order 1 is still kept. Forget it, or the memory fills up.")
                .isFalse();
    }

    private static WeakReference<String> expectWeakly(Answer answer, long number) {
        String order = "order " + number;
        answer.expect().accept(number, order);
        return new WeakReference<>(order);
    }

    /** Does the step for 1 to count, each when it is due. That keeps two threads at work on the same orders. */
    @SuppressWarnings("ThreadPriorityCheck") // with a sleep, the two would take turns and never meet
    private static Sending inStep(Sandbox lab, int count, AtomicBoolean oneHasEnded, IntPredicate isDue, Step step) {
        return Sending.start(lab, () -> {
            try {
                for (int n = 1; n <= count; n++) {
                    while (!isDue.test(n) && !oneHasEnded.get()) {
                        Thread.yield();
                    }
                    step.accept(n);
                }
            } finally {
                oneHasEnded.set(true);
            }
        });
    }

    private static List<String> sorted(List<String> orders) {
        return orders.stream().sorted().toList();
    }
}
