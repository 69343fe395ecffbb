package workshop.pubsub;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import workshop.common.Subscription;
import workshop.lab.ExerciseCheck;
import workshop.lab.Life;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.Failure;
import workshop.pubsub.exercise.Refunds;

@ExerciseCheck
class RefundsCheck {
    private static final int MOST_HELD = 20;
    private static final String OWN_QUEUE = "Each screen needs a queue of its own. Let the broker name it.";

    interface Answer {
        Subscription subscribe(Channel channel, String service, Consumer<String> handler) throws IOException;

        Subscription watch(Channel channel, Consumer<String> handler) throws IOException;
    }

    private Sandbox lab;
    private Checkout checkout;

    Class<?> answer() {
        return Refunds.class;
    }

    /** One test, since each new sandbox would make the verdict slower. */
    @Test
    void servicesAndScreensGetWhatTheySignedUpFor(Sandbox sandbox) throws Exception {
        lab = sandbox;
        Channel publisher = Checkout.channel(lab);
        publisher.confirmSelect();
        AtomicInteger keys = new AtomicInteger();
        checkout = new Checkout("refund", event -> {
            String anyKey = "key-" + keys.incrementAndGet(); // a fanout exchange ignores it
            publisher.basicPublish(Refunds.EXCHANGE, anyKey, MessageProperties.TEXT_PLAIN, event.getBytes(UTF_8));
            publisher.waitForConfirms(10_000);
        });

        Service audit = service("audit");
        startBeforeTheCheckout(audit);
        audit.stop();
        publisher.exchangeDelete(Refunds.EXCHANGE); // so that a screen, too, is once the first to start
        List<Service> screens = List.of(screen("screen A"), screen("screen B"), screen("screen C"));
        startBeforeTheCheckout(screens.get(0));
        QueueRules.expectTemporary(lab, screens.get(0).latest());
        screens.get(1).start();
        screens.get(2).startIn(screens.get(0).latest().process);

        Service first = service(Sharing.FIRST);
        first.start();
        Service email = Sharing.play(checkout, first, this::service);
        QueueRules.expectItsOwn(lab, email.latest());
        for (Service screen : screens) {
            screen.expectEachEventOnce(checkout, OWN_QUEUE, "Hand each body to the handler once.");
            screen.stop();
        }
        new Mishaps(lab, checkout, email).play();
        assertThat(email.latest().prefetch())
                .withFailMessage(
                        "A stuck instance would hold back %d refunds, and %d is the most.",
                        email.latest().prefetch(), MOST_HELD)
                .isLessThanOrEqualTo(MOST_HELD);
        twoScreensShareAConnection();
        aScreenMeetsAFailure();
    }

    private void twoScreensShareAConnection() throws Exception {
        Answer program = new Life(lab).load(Answer.class, answer());
        Connection connection = lab.factory().newConnection("two screens");
        List<String> left = new CopyOnWriteArrayList<>();
        List<String> right = new CopyOnWriteArrayList<>();
        program.watch(connection.createChannel(), left::add);
        program.watch(connection.createChannel(), right::add);
        String refund = "a refund for both screens";
        lab.queues().publish(Refunds.EXCHANGE, "", List.of(refund));
        assertThat(Wait.upTo(Instance.LIMIT, () -> left.contains(refund) && right.contains(refund)))
                .withFailMessage("Two screens share a connection, and a refund did not reach both.%n%s", OWN_QUEUE)
                .isTrue();
    }

    /** It may skip the refund, try again or stop. */
    private void aScreenMeetsAFailure() throws Exception {
        String refund = "a refund that is hard to show";
        AtomicInteger tries = new AtomicInteger();
        Instance screen = screen("screen D").startWith(event -> {
            if (tries.incrementAndGet() == 1) {
                Failure.ILLEGAL_STATE.raise();
            }
        });
        lab.queues().publish(Refunds.EXCHANGE, "", List.of(refund));
        assertThat(Wait.upTo(Instance.ACK_LIMIT, () -> tries.get() > 1 || (tries.get() == 1 && !screen.holds(refund))))
                .withFailMessage("A screen's handler threw, and the screen keeps that refund unacked.\n"
                        + "Such refunds use up the prefetch, and then the screen is on but shows nothing.")
                .isTrue();
    }

    private void startBeforeTheCheckout(Service subscriber) throws Exception {
        subscriber.start();
        Channel channel = lab.queues().channel();
        assertThat(catchThrowable(() -> {
                    channel.exchangeDeclarePassive(Refunds.EXCHANGE);
                    channel.exchangeDeclare(Refunds.EXCHANGE, BuiltinExchangeType.FANOUT, /* durable= */ true);
                }))
                .withFailMessage(
                        "The checkout finds no durable fanout exchange called %s.%n"
                                + "Declare it as just that, with no autoDelete: two declarations must agree.",
                        Refunds.EXCHANGE)
                .isNull();
        subscriber.expectItToWork(checkout, Refunds.EXCHANGE);
    }

    private Service service(String name) {
        return new Service(
                lab,
                name,
                (process, channel, handler) ->
                        process.load(Answer.class, answer()).subscribe(channel, name, handler));
    }

    private Service screen(String name) {
        return new Service(
                lab,
                name,
                (process, channel, handler) ->
                        process.load(Answer.class, answer()).watch(channel, handler),
                OWN_QUEUE);
    }
}
