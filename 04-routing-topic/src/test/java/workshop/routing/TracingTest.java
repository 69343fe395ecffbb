package workshop.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class TracingTest {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @Test
    void theTracerShowsWhereMessagesWentAndLeavesTheVirtualHostAsItWas(Sandbox lab) throws Exception {
        String settings = "{\"description\":\"the shop\",\"tags\":\"eu,test\",\"default_queue_type\":\"quorum\"}";
        put(lab, "vhosts/" + lab.vhost(), settings);
        Shop.declare(lab.channel());
        Child tracer = lab.launch("tracer", Tracer.class).awaitLine("Tracing");

        lab.publish(Shop.EVENTS, "payment.taken.eu", List.of("tea"));
        lab.publish("", "lesson04.nowhere", List.of("tea"));
        tracer.awaitLines("->", 2).ctrlC();

        assertThat(tracer.lines())
                .endsWith(
                        "lesson04.events [payment.taken.eu] -> lesson04.billing, lesson04.europe",
                        "(default) [lesson04.nowhere] -> lesson04.nowhere, if it exists");
        JsonNode after = JsonMapper.shared().readTree(get(lab, "vhosts/" + lab.vhost()));
        assertThat(after.path("tracing").asBoolean()).isFalse();
        assertThat(after.path("description").asString()).isEqualTo("the shop");
        assertThat(after.path("tags").toString()).isEqualTo("[\"eu\",\"test\"]");
        assertThat(after.path("default_queue_type").asString()).isEqualTo("quorum");
    }

    @Test
    void theTracerSaysWhenItsUserIsNoAdministrator(Sandbox lab) throws Exception {
        put(lab, "users/clerk", "{\"password\":\"secret\",\"tags\":\"\"}");
        lab.closeLater(() -> lab.management().deleteUser("clerk"));
        put(lab, "permissions/" + lab.vhost() + "/clerk", "{\"configure\":\".*\",\"write\":\".*\",\"read\":\".*\"}");

        Child tracer = lab.launch(
                "tracer", Map.of("RABBITMQ_URL", lab.url().replace("guest:guest", "clerk:secret")), Tracer.class);

        assertThat(tracer.awaitExit()).isEqualTo(1);
        assertThat(tracer.output()).contains("administrator").doesNotContain("secret", "\tat ");
    }

    @Test
    void theTracingPluginWritesTheSameToAFileBodiesIncluded(Sandbox lab) throws Exception {
        Shop.declare(lab.channel());
        put(lab, "traces/" + lab.vhost() + "/lesson04", "{\"format\":\"text\",\"pattern\":\"publish.#\"}");

        lab.publish(Shop.EVENTS, "payment.taken.us", List.of("card ending 4242"));

        Wait.untilAsserted(() -> assertThat(get(lab, "trace-files/lesson04.log"))
                .contains("payment.taken.us", Shop.BILLING, "card ending 4242"));
        call(request(lab, "traces/" + lab.vhost() + "/lesson04").DELETE());
    }

    private String get(Sandbox lab, String path) throws Exception {
        return call(request(lab, path));
    }

    private void put(Sandbox lab, String path, String json) throws Exception {
        call(request(lab, path).PUT(HttpRequest.BodyPublishers.ofString(json)));
    }

    private static HttpRequest.Builder request(Sandbox lab, String path) {
        return HttpRequest.newBuilder(URI.create(lab.node().managementUrl() + "/api/" + path))
                .header("Content-Type", "application/json")
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString("guest:guest".getBytes(UTF_8)));
    }

    private String call(HttpRequest.Builder request) throws Exception {
        HttpResponse<String> response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).as(response.body()).isBetween(200, 299);
        return response.body();
    }
}
