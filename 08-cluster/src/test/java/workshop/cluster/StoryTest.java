package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.Narration.say;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.server.Node;

/** What {@code ./workshop run 08} shows. */
@LabTest(nodes = 3)
class StoryTest {
    @Test
    void ordersFlowOnWhenTheLeaderIsKilled(Sandbox lab) throws Exception {
        Node leader = lab.node();
        Node survivor = lab.nodes().get(1);
        Leader.declareOrdersOn(leader, lab);
        Leader.await(leader, survivor, lab);

        say("Three nodes. " + leader + " leads " + Orders.QUEUE + ", and both programs connect to it.");
        lab.network().leaveOnly(leader);
        Map<String, String> urls =
                Map.of("RABBITMQ_URL", lab.url(lab.network()), "RABBITMQ_MANAGEMENT_URL", survivor.managementUrl());
        Child monitor = lab.launch("monitor", urls, Monitor.class).awaitLine("Watching");
        Child consumer = lab.launch("consumer", urls, Consumer.class).awaitLine("Waiting for orders");
        Child producer = lab.launch("producer", urls, Producer.class).awaitLines("Sent", 3);
        consumer.awaitLines("Received", 3);
        lab.network().each(Link::restore);

        say("kill -9 " + leader);
        leader.kill();
        producer.awaitLine("resending").awaitLines("Sent", (int) producer.count("Sent") + 3);
        consumer.awaitLine("reconnecting");
        monitor.awaitLine("ALERT: node " + leader + " is down");
        producer.ctrlC();
        Wait.untilAsserted(() -> assertThat(orders(consumer, "Received: ")).containsAll(orders(producer, "Sent: ")));

        Ledger ledger = new Ledger("orders");
        ledger.confirmed(orders(producer, "Sent: "));
        ledger.applied(orders(consumer, "Received: "));
        assertThat(producer.output()).doesNotContain("Not confirmed");
        Wait.untilAsserted(() -> assertThat(Leader.seenBy(survivor, lab)).isNotIn(null, leader.name()));
        say(Leader.seenBy(survivor, lab) + " is the new leader. " + ledger.report());
    }

    private static List<String> orders(Child program, String label) {
        return program.lines().stream()
                .filter(line -> line.startsWith(label))
                .map(line -> line.substring(label.length()))
                .toList();
    }
}
