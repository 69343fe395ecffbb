package workshop.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.http.client.domain.UserPermissions;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import workshop.cluster.WebProxy.Page;
import workshop.common.Broker;
import workshop.common.Problem;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.server.Ports;

/** The monitor never passes for healthy when it cannot see the broker. */
@LabTest
class MonitorTest {
    @Test
    void itSaysWhyItCannotStart(Sandbox lab) {
        Link closed = lab.link();
        closed.takeDown();
        Map<String, Child> monitors = Map.of(
                "one whole number", lab.launch("monitor", Monitor.class, "many"),
                "No management API answers", withApiAt("http://" + Ports.HOST + ":" + closed.port(), lab),
                "management.path_prefix", withApiAt(lab.node().managementUrl() + "/wrong", lab));

        monitors.forEach((reason, monitor) -> {
            assertThat(monitor.awaitExit()).isEqualTo(1);
            assertThat(monitor.output()).contains(reason, "Next: ").doesNotContain("Watching", "\tat ");
        });
    }

    @Test
    void itNamesAMissingVirtualHost(Sandbox lab) {
        Alerts alerts = alerts(lab.url() + "-missing", lab.node().managementUrl(), lab);

        assertThatThrownBy(alerts::find).hasMessageContaining("no virtual host '" + lab.vhost() + "-missing'");
    }

    @Test
    void itWorksUnderAPathPrefixAndSaysWhenThatIsMissingOrWrong(Sandbox lab) throws Exception {
        WebProxy proxy = lab.closeLater(new WebProxy(lab.node().managementUrl()));

        assertThat(alerts(lab.url(), proxy.url() + "/mq", lab).find()).isEmpty();
        for (String prefix : List.of("", "/other", "/mq/mq")) {
            assertThatThrownBy(alerts(lab.url(), proxy.url() + prefix, lab)::find)
                    .isInstanceOf(Problem.class)
                    .hasMessageContainingAll("404", "management.path_prefix");
        }
    }

    @Test
    void anAnswerThatIsNotRabbitMqsIsAnAlertAndClearsNothing(Sandbox lab) throws Exception {
        WebProxy proxy = lab.closeLater(new WebProxy(lab.node().managementUrl()));
        Alerts alerts = alerts(lab.url(), proxy.url() + "/mq", lab);
        List<Page> surprises = List.of(
                new Page(200, "<html>Please sign in</html>"),
                new Page(200, ""),
                new Page(200, "null"),
                new Page(200, "[]"),
                new Page(200, "[1, 2]"),
                new Page(200, "{\"status\": \"ok\"}"),
                new Page(200, "[{\"name\": \"rabbit\", \"running\": true}]"),
                new Page(200, "[{\"name\": \"rab"),
                new Page(302, "Moved"),
                new Page(500, "{\"error\": \"oops\"}"),
                new Page(503, "<html>Maintenance</html>"));

        for (Page page : surprises) {
            proxy.answerEverythingWith(page);

            assertThat(Monitor.nextLook(alerts, Set.of("an earlier alert")))
                    .as("%s", page)
                    .hasSize(2)
                    .contains("an earlier alert")
                    .anyMatch(alert -> alert.contains("HTTP status " + page.status() + ", and not with RabbitMQ's"));
        }
    }

    @Test
    void aChangedPasswordIsAnAlertThatNamesTheCause(Sandbox lab) {
        List<String> tags = List.of("monitoring");
        lab.management().createUser("watcher", "old-secret".toCharArray(), tags);
        lab.closeLater(() -> lab.management().deleteUser("watcher"));
        lab.management().updatePermissions(lab.vhost(), "watcher", new UserPermissions("", "", ""));
        String url = lab.url().replace("guest:guest", "watcher:old-secret");
        Child monitor = lab.launch("monitor", Map.of("RABBITMQ_URL", url), Monitor.class);
        monitor.awaitLine("Watching");
        String refused = "The management API at " + lab.node().managementUrl() + " refused the user 'watcher'.";

        lab.management().updateUser("watcher", "new-secret".toCharArray(), tags);
        monitor.awaitLine("ALERT: " + refused);

        lab.management().updateUser("watcher", "old-secret".toCharArray(), tags);
        monitor.awaitLine("Cleared: " + refused);
        assertThat(monitor.output()).doesNotContain("secret");
    }

    private static Alerts alerts(String url, String managementUrl, Sandbox lab) {
        return lab.closeLater(new Alerts(Broker.at(url), managementUrl, 100));
    }

    private static Child withApiAt(String managementUrl, Sandbox lab) {
        return lab.launch("monitor", Map.of("RABBITMQ_MANAGEMENT_URL", managementUrl), Monitor.class);
    }
}
