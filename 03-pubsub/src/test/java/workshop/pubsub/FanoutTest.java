package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import workshop.common.Subscription;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.pubsub.Checkout.Inbox;

@LabTest
class FanoutTest {
    @Test
    void everyServiceGetsACopyWhichItsInstancesShare(Sandbox lab) throws Exception {
        Inbox invoices = subscribe(lab, "invoices");
        Inbox email = subscribe(lab, "email");
        Inbox moreEmail = subscribe(lab, "email");
        Checkout checkout = new Checkout(lab);

        checkout.place(6);

        Wait.until(
                "both services have all",
                () -> checkout.ledger(invoices).isExact()
                        && checkout.ledger(email, moreEmail).isExact());
        assertThat(email.orders()).isNotEmpty();
        assertThat(moreEmail.orders()).isNotEmpty();
    }

    @Test
    void aNewSubscriberNeedsNoChangeToTheProducer(Sandbox lab) throws Exception {
        subscribe(lab, "email");
        Checkout checkout = new Checkout(lab);
        checkout.place(2);

        Inbox invoices = subscribe(lab, "invoices");
        checkout.place(2);

        Wait.untilAsserted(() -> assertThat(invoices.orders()).containsExactly("order 3", "order 4"));
    }

    @Test
    void aStuckOrFailingSubscriberHoldsUpNobody(Sandbox lab) throws Exception {
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        lab.closeLater(() -> over.complete(true));
        Subscriber.subscribe(lab.channel(), "stuck", event -> over.join());
        Subscription failing = Subscriber.subscribe(lab.channel(), "failing", event -> {
            throw new IllegalStateException("the mail server is down");
        });
        Inbox healthy = subscribe(lab, "healthy");
        Checkout checkout = new Checkout(lab);

        checkout.place(30);

        Wait.until("the healthy one has all", () -> checkout.ledger(healthy).isExact());
        assertThat(lab.queues().ready("lesson03.orders.stuck")).isEqualTo(30 - Subscriber.PREFETCH);
        Wait.until("the failing one has stopped", failing.ended()::isCompletedExceptionally);
        Inbox repaired = subscribe(lab, "failing");
        Wait.until(
                "once repaired, it has all too", () -> checkout.ledger(repaired).isExact());
    }

    @Test
    void withNobodySubscribedTheProducerSaysSo(Sandbox lab) throws Exception {
        Producer producer = new Producer(lab.channel());
        assertThat(producer.announce("order 1")).isFalse();

        Inbox email = subscribe(lab, "email");

        assertThat(producer.announce("order 2")).isTrue();
        Wait.untilAsserted(() -> assertThat(email.orders()).containsExactly("order 2"));
    }

    @Test
    void aFullQueueThatRefusesFailsThePublishThoughOthersHaveTheEvent(Sandbox lab) throws Exception {
        lab.queues().policy("full", "\\.stopped$", Map.of("max-length", 1, "overflow", "reject-publish"));
        Subscriber.subscribe(lab.channel(), "stopped", new Inbox()).close();
        Inbox email = subscribe(lab, "email");
        Producer producer = new Producer(lab.channel());
        producer.announce("order 1");

        assertThatThrownBy(() -> producer.announce("order 2")).hasMessageContaining("refused 'order 2'");

        Wait.untilAsserted(() -> assertThat(email.orders()).containsExactly("order 1", "order 2"));
    }

    @Test
    void aTemporarySubscriptionEndsWithItsConnection(Sandbox lab) throws Exception {
        Checkout checkout = new Checkout(lab);
        Inbox dashboard = new Inbox();
        Channel channel = lab.channel();
        Dashboard.watch(channel, dashboard);

        placeTwoWhileAway(lab, channel, checkout, dashboard);
        Dashboard.watch(lab.channel(), dashboard);
        checkout.place(1);

        Wait.untilAsserted(() -> assertThat(dashboard.orders()).containsExactly("order 1", "order 4"));
    }

    @Test
    void aDurableSubscriptionKeepsEventsWhileItsServiceIsDown(Sandbox lab) throws Exception {
        Checkout checkout = new Checkout(lab);
        Inbox email = new Inbox();
        Channel channel = lab.channel();
        Subscriber.subscribe(channel, "email", email);

        placeTwoWhileAway(lab, channel, checkout, email);
        Subscriber.subscribe(lab.channel(), "email", email);
        checkout.place(1);

        Wait.untilAsserted(
                () -> assertThat(email.orders()).containsExactly("order 1", "order 2", "order 3", "order 4"));
    }

    @Test
    void mainsExplainABadArgument(Sandbox lab) {
        Child subscriber = lab.launch("subscriber", Subscriber.class, "email", "invoices");
        Child replay = lab.launch("replay", Replay.class, "-1");

        assertThat(subscriber.awaitExit()).isEqualTo(1);
        assertThat(subscriber.output()).contains("'email invoices' is not a service name");
        assertThat(replay.awaitExit()).isEqualTo(1);
        assertThat(replay.output()).contains("'-1' is not an offset");
    }

    private static void placeTwoWhileAway(Sandbox lab, Channel channel, Checkout checkout, Inbox inbox)
            throws Exception {
        checkout.place(1);
        assertThat(checkout.catchUp(inbox)).isTrue();
        channel.getConnection().close();
        Checkout.awaitNoDashboardQueue(lab);
        checkout.place(2);
    }

    private static Inbox subscribe(Sandbox lab, String service) throws Exception {
        Inbox inbox = new Inbox();
        Subscriber.subscribe(lab.channel(), service, inbox);
        return inbox;
    }
}
