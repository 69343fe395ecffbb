package workshop.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Narration.say;

import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;

/** What {@code ./workshop run 03} shows. */
@LabTest
class StoryTest {
    @Test
    void eachKindOfSubscriberGetsWhatItSignedUpFor(Sandbox lab) {
        say("An exchange stores nothing, and nobody has subscribed yet.");
        Child early = lab.launch("producer", Producer.class, "order 0");
        assertThat(early.awaitExit()).isOne();
        assertThat(early.lines()).contains("Not sent, nobody is subscribed: order 0");

        say("Three subscriptions: a stream, a durable one and a temporary one. Each gets every order.");
        lab.launch("history", History.class).awaitSuccess();
        Child email = lab.launch("email", Subscriber.class).awaitLine("Subscribed");
        Child dashboard = lab.launch("dashboard", Dashboard.class).awaitLine("Watching");
        assertThat(announce(lab, "order 1", "order 2").lines()).endsWith("Sent: order 1", "Sent: order 2");
        email.awaitLines("Received", 2).ctrlC();
        dashboard.awaitLines("Live", 2).ctrlC();
        Checkout.awaitNoDashboardQueue(lab);

        say("Order 3 is placed while email and the dashboard are stopped.");
        announce(lab, "order 3");

        say("They come back. Order 3 has waited for email, but not for the dashboard.");
        email = lab.launch("email", Subscriber.class).awaitLine("Subscribed").awaitLine("Received: order 3");
        dashboard = lab.launch("dashboard", Dashboard.class).awaitLine("Watching");
        announce(lab, "order 4");
        email.awaitLine("Received: order 4");
        assertThat(dashboard.awaitLine("Live: order 4").count("Live")).isEqualTo(1);

        say("A newcomer reads all that the stream has recorded.");
        assertThat(lab.launch("replay", Replay.class).awaitLine("order 4").lines())
                .endsWith("Offset 0: order 1", "Offset 1: order 2", "Offset 2: order 3", "Offset 3: order 4");
    }

    private static Child announce(Sandbox lab, String... events) {
        return lab.launch("producer", Producer.class, events).awaitSuccess();
    }
}
