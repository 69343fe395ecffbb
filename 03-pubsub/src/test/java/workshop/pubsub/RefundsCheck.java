package workshop.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.pubsub.Checkout.Inbox;
import workshop.pubsub.exercise.Refunds;

@ExerciseCheck
class RefundsCheck {
    private static final List<String> LIMITS =
            List.of("x-message-ttl", "x-expires", "x-max-length", "x-max-length-bytes");
    private static final String HEARS_NOTHING =
            "It needs a queue that is bound to the exchange, and must consume it and ack what it has handled.";
    private static final String NOT_ASCII = "marker for crème brûlée, 绿茶";
    private static final int MOST_HELD = 20;
    private static final int HOT_LOOP = 15;

    private final String email = "email-" + UUID.randomUUID().toString().substring(0, 4);
    private final String books = "books-" + UUID.randomUUID().toString().substring(0, 4);
    private Sandbox lab;
    private Checkout checkout;

    interface Answer {
        void subscribe(Channel channel, String service, Consumer<String> handler) throws java.io.IOException;

        void watch(Channel channel, Consumer<String> handler) throws java.io.IOException;
    }

    Class<?> answer() {
        return Refunds.class;
    }

    @Test
    void servicesAndScreensGetWhatTheySignedUpFor(Sandbox sandbox) throws Exception {
        lab = sandbox;
        Channel publisher = lab.channel();
        publisher.confirmSelect();
        checkout = new Checkout("refund", event -> {
            String anyKey = UUID.randomUUID().toString();
            publisher.basicPublish(Refunds.EXCHANGE, anyKey, MessageProperties.TEXT_PLAIN, event.getBytes(UTF_8));
            publisher.waitForConfirms(10_000);
        });

        Channel firstStart = subscribe(email, new Inbox());
        expectABoundExchange(publisher);
        List<QueueInfo> serviceQueues = expectLastingQueues();
        firstStart.getConnection().close();
        publisher.exchangeDelete(Refunds.EXCHANGE); // so that a screen, too, is once the first to start

        Inbox screen = watch();
        expectABoundExchange(publisher);
        Inbox otherScreen = watch();
        expectTemporaryQueues(serviceQueues);

        Inbox bookkeeping = new Inbox();
        subscribe(books, bookkeeping);
        Inbox beforeTheRestart = new Inbox();
        Channel running = subscribe(email, beforeTheRestart);
        expectAConsumerOn(serviceQueues);
        checkout.place(3);
        checkout.announce(NOT_ASCII);
        assertThat(checkout.catchUp(screen, otherScreen, bookkeeping, beforeTheRestart))
                .withFailMessage(
                        "A service or a screen gets no refunds, or stalls after the first ones.%n%s", HEARS_NOTHING)
                .isTrue();
        expectAll("A service", "Each service needs a queue of its own.", bookkeeping);
        expectAll("A service", "Each service needs a queue of its own.", beforeTheRestart);
        expectAll("One of two screens", "Each screen needs a queue of its own.", screen);
        expectAll("One of two screens", "Each screen needs a queue of its own.", otherScreen);
        assertThat(List.of(bookkeeping, screen))
                .withFailMessage("A refund for crème brûlée did not reach the handler as it was sent.%n"
                        + "A body is only bytes: read them as UTF-8.")
                .allMatch(inbox -> inbox.events().contains(NOT_ASCII));

        running.getConnection().close();
        checkout.place(MOST_HELD + 2);
        Inbox afterTheRestart = restartWithOneInstanceFailing(serviceQueues);
        expectAll(
                "Email, which was restarted",
                "Ack only after the handler has returned.",
                beforeTheRestart,
                afterTheRestart);
        checkout.catchUp(screen);
        expectAll("A screen", "It stalls at its prefetch unless it acks.", screen);
    }

    /** One instance is stuck, then throws, and then works if it still runs. Returns the refunds that were handled. */
    private Inbox restartWithOneInstanceFailing(List<QueueInfo> serviceQueues) throws Exception {
        CompletableFuture<Boolean> mayThrow = new CompletableFuture<>();
        lab.closeLater(() -> mayThrow.complete(true));
        AtomicBoolean mended = new AtomicBoolean();
        Inbox attempts = new Inbox();
        Inbox healthy = new Inbox();
        Channel failing = subscribe(email, event -> {
            if (mended.get()) {
                healthy.accept(event);
                return;
            }
            if (Checkout.isMarker(event)) {
                return; // left over from before the restart: no one would miss it
            }
            attempts.accept(event);
            mayThrow.join();
            throw new IllegalStateException("The check makes this handler fail");
        });
        assertThat(Wait.upTo(Duration.ofSeconds(3), () -> !attempts.events().isEmpty()))
                .withFailMessage("Email was down for some refunds, and did not find them when it came back.%n"
                        + "Its queue must outlive the connection, and be the same queue at each start.")
                .isTrue();

        Channel helping = subscribe(email, healthy);
        checkout.catchUp(healthy);
        assertThat(healthy.orders().size())
                .withFailMessage(
                        "%d refunds waited and one instance was stuck, yet a second instance got only %d.%n"
                                + "Without a prefetch, or with autoAck, the first takes them all. Set one of %d or less before you consume.",
                        MOST_HELD + 2, healthy.orders().size(), MOST_HELD)
                .isGreaterThanOrEqualTo(2);
        helping.getConnection().close();

        mayThrow.complete(true);
        Wait.upTo(Duration.ofMillis(300), () -> !failing.isOpen() || isHotLoop(attempts));
        assertThat(isHotLoop(attempts))
                .withFailMessage("A refund whose handler threw was tried again and again, with no pause.%n"
                        + "Let the exception through: Subscription then stops, and the refund stays in the queue.")
                .isFalse();

        mended.set(true);
        subscribe(email, healthy);
        boolean movedOn = Wait.upTo(Duration.ofSeconds(4), () -> !failing.isOpen() || hasAll(healthy));
        if (!hasAll(healthy)) {
            takeBackWhatItHolds(failing, serviceQueues, healthy);
        }
        checkout.catchUp(healthy);
        assertThat(!movedOn && hasAll(healthy))
                .withFailMessage(
                        "A handler threw, and its instance kept the refund: it did not stop, and no one tried again.%n"
                                + "Such refunds use up the prefetch, and then the instance looks alive but gets nothing.%n"
                                + "Let the exception through: Subscription then stops, and the refund stays in the queue.")
                .isFalse();
        return healthy;
    }

    private static void takeBackWhatItHolds(Channel failing, List<QueueInfo> serviceQueues, Inbox healthy) {
        failing.getConnection().abort();
        if (!serviceQueues.stream().allMatch(queue -> queue.getType().equals("classic"))) {
            // Only a classic queue has its messages back by the time that the connection is closed.
            Wait.upTo(Duration.ofSeconds(3), () -> hasAll(healthy));
        }
    }

    private static boolean hasAll(Inbox sinceTheRestart) {
        return sinceTheRestart.orders().size() >= MOST_HELD + 2;
    }

    private static boolean isHotLoop(Inbox attempts) {
        List<String> events = attempts.events();
        return Collections.frequency(events, events.get(0)) >= HOT_LOOP;
    }

    private void expectAll(String who, String whySomeAreLost, Inbox... inboxes) {
        Ledger ledger = checkout.ledger(inboxes);
        assertThat(ledger.lost())
                .withFailMessage("%s: %s%n%s", who, ledger.report(), whySomeAreLost)
                .isEmpty();
        assertThat(ledger.isExact())
                .withFailMessage(
                        "%s: %s%nHand each body to the handler once, as it is, and then ack it.", who, ledger.report())
                .isTrue();
    }

    private static void expectABoundExchange(Channel publisher) throws Exception {
        assertThat(catchThrowable(() -> {
                    publisher.exchangeDeclarePassive(Refunds.EXCHANGE);
                    publisher.exchangeDeclare(Refunds.EXCHANGE, BuiltinExchangeType.FANOUT, /* durable= */ true);
                }))
                .withFailMessage(
                        "The checkout finds no durable fanout exchange called %s.%n"
                                + "Declare it as just that, with no autoDelete: two declarations must agree.",
                        Refunds.EXCHANGE)
                .isNull();

        AtomicBoolean returned = new AtomicBoolean();
        publisher.addReturnListener(message -> returned.set(true));
        publisher.basicPublish(
                Refunds.EXCHANGE, "", /* mandatory= */ true, MessageProperties.TEXT_PLAIN, "marker 0".getBytes(UTF_8));
        publisher.waitForConfirms(10_000);
        assertThat(returned.get())
                .withFailMessage("A refund came back to the checkout, because no queue is bound to the exchange.")
                .isFalse();
    }

    private List<QueueInfo> expectLastingQueues() {
        List<QueueInfo> queues = lab.management().getQueues(lab.vhost());
        for (QueueInfo queue : queues) {
            assertThat(queue.isExclusive() || queue.isAutoDelete())
                    .withFailMessage(
                            "A service's queue is exclusive or auto-delete, so it is gone while the service is down.")
                    .isFalse();
            assertThat(queue.getArguments().keySet())
                    .withFailMessage(
                            "A service's queue has the arguments %s.%nSuch a limit loses refunds when the service is down for long.",
                            queue.getArguments())
                    .doesNotContainAnyElementsOf(LIMITS);
        }
        return queues;
    }

    private void expectAConsumerOn(List<QueueInfo> serviceQueues) throws Exception {
        int consumers = 0;
        for (QueueInfo queue : serviceQueues) {
            consumers += lab.queues().consumers(queue.getName());
        }
        assertThat(consumers)
                .withFailMessage("After a restart, the service does not consume the queue that it declared at first.%n"
                        + "Its refunds wait there, so it must use the same queue at each start.")
                .isPositive();
    }

    private void expectTemporaryQueues(List<QueueInfo> serviceQueues) {
        List<String> names = serviceQueues.stream().map(QueueInfo::getName).toList();
        assertThat(lab.management().getQueues(lab.vhost()))
                .filteredOn(queue -> !names.contains(queue.getName()))
                .withFailMessage(
                        "A screen's queue would stay when the screen is gone, and fill for ever. Make it exclusive.")
                .allMatch(queue -> queue.isExclusive()
                        || queue.isAutoDelete()
                        || queue.getArguments().containsKey("x-expires"));
    }

    /** Each instance and each screen starts as if in a new process. */
    private Channel subscribe(String service, Consumer<String> handler) throws Exception {
        Channel channel = lab.channel();
        Checkout.attempt(() -> new Life(lab).load(Answer.class, answer()).subscribe(channel, service, handler));
        return channel;
    }

    private Inbox watch() throws Exception {
        Channel channel = lab.channel();
        Inbox screen = new Inbox();
        Checkout.attempt(
                () -> new Life(lab).load(Answer.class, answer()).watch(channel, screen),
                "Two screens asked for the same name, but each screen needs a queue of its own. Let the broker name it.");
        return screen;
    }
}
