package workshop.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.http.client.Client;
import com.rabbitmq.http.client.domain.QueueInfo;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.lab.Child;
import workshop.lab.Lab;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.server.Node;
import workshop.lab.server.Ports;

@LabTest(nodes = 3)
class OperationsTest {
    @Test
    void theMonitorRaisesEachAlertOnceAndClearsIt(Sandbox lab) throws Exception {
        Node alarmed = lab.nodes().get(2);
        Link api = lab.link(URI.create(lab.node().managementUrl()).getPort());
        Orders.declare(lab.channel());
        lab.queues().publish("", Orders.QUEUE, Ledger.ids("order ", 11));
        List<String> alerts = List.of(
                "queue lesson08.orders has more than 10 messages waiting",
                "queue lesson08.orders has messages and no consumers",
                "node " + alarmed + " has a memory alarm",
                "the management API does not answer");

        Child monitor = lab.launch("monitor", managementAt(api.port()), Monitor.class, "10");
        alarmed.raiseMemoryAlarm();
        alerts.subList(0, 3).forEach(alert -> monitor.awaitLine("ALERT: " + alert));
        api.takeDown();
        monitor.awaitLine("ALERT: " + alerts.get(3));
        assertThat(alerts).allMatch(alert -> monitor.count("Cleared: " + alert) == 0);

        api.restore();
        Consumer.consume(lab.factory().newConnection(), order -> {});
        alarmed.clearMemoryAlarm();
        alerts.forEach(alert -> monitor.awaitLine("Cleared: " + alert));
        assertThat(monitor.count("ALERT: " + alerts.get(0))).isEqualTo(1);
    }

    @Test
    void prometheusCanReadTheDepthOfAQueueFromItsLeader(Sandbox lab) throws Exception {
        Orders.declare(lab.channel());
        lab.queues().publish("", Orders.QUEUE, Ledger.ids("order ", 7));
        String url = lab.node().prometheusUrl();

        assertThat(send(request(url))).contains("rabbitmq_alarms_memory_used_watermark 0");
        Wait.untilAsserted(() -> assertThat(send(request(url + "/detailed?family=queue_coarse_metrics")))
                .contains("rabbitmq_detailed_queue_messages_ready{vhost=\"" + lab.vhost()
                        + "\",queue=\"lesson08.orders\"} 7"));
    }

    @Test
    void definitionsRestoreEverythingButMessages(Sandbox lab) throws Exception {
        Node other = Lab.rabbit(1).get(0); // no part of the cluster
        Channel channel = lab.channel();
        Orders.declare(channel);
        channel.exchangeDeclare("lesson08.shop", "fanout", /* durable= */ true);
        channel.queueBind(Orders.QUEUE, "lesson08.shop", "");
        channel.queueDeclare(); // exclusive, so it belongs to its connection
        lab.queues().policy("lesson08.cap", Orders.QUEUE, Map.of("max-length", 1_000));
        lab.management().createUser("backup", "secret".toCharArray(), List.of());
        lab.queues().publish("lesson08.shop", "", Ledger.ids("order ", 5));

        String definitions = send(request(lab.node().managementUrl() + "/api/definitions"));
        lab.closeLater(() -> other.management().deleteVhost(lab.vhost()));
        send(request(other.managementUrl() + "/api/definitions")
                .header("Content-Type", "application/json")
                .POST(BodyPublishers.ofString(definitions)));

        Client restored = other.management();
        assertThat(definitions).contains("password_hash");
        assertThat(restored.getUser("backup")).isNotNull();
        assertThat(restored.getPolicies(lab.vhost())).hasSize(1);
        assertThat(restored.getBindingsBySource(lab.vhost(), "lesson08.shop")).hasSize(1);
        assertThat(restored.getQueues(lab.vhost()))
                .map(QueueInfo::getName)
                .containsExactlyInAnyOrder(Orders.QUEUE, Orders.PARKED);
        Channel there = lab.closeLater(Broker.at(lab.url(other.port())).connectPublisher("restored"))
                .createChannel();
        assertThat(there.basicGet(Orders.QUEUE, /* autoAck= */ true)).isNull();
        assertThat(lab.queues().drain(Orders.QUEUE)).hasSize(5);
    }

    private static Map<String, String> managementAt(int port) {
        return Map.of("RABBITMQ_MANAGEMENT_URL", "http://" + Ports.HOST + ":" + port);
    }

    private static HttpRequest.Builder request(String url) {
        return HttpRequest.newBuilder(URI.create(url))
                .version(HttpClient.Version.HTTP_1_1)
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8)));
    }

    private static String send(HttpRequest.Builder request) throws Exception {
        HttpResponse<String> response = HttpClient.newHttpClient().send(request.build(), BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isBetween(200, 299);
        return response.body();
    }
}
