package workshop.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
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
import workshop.lab.Link;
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

        lab.queues().publish(Shop.EVENTS, "payment.taken.eu", List.of("tea"));
        lab.queues().publish("", "lesson04.nowhere", List.of("tea"));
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
    void aSecondTracerSaysWhenTheFirstTurnsTracingOffAndLeavesItOff(Sandbox lab) throws Exception {
        Child first = lab.launch("first", Tracer.class).awaitLine("Tracing");
        Child second = lab.launch("second", Tracer.class).awaitLine("Tracing");

        first.ctrlC();

        assertThat(second.awaitExit()).isEqualTo(1);
        assertThat(second.output()).contains("turned tracing off");
        assertThat(lab.management().getVhost(lab.vhost()).isTracing()).isFalse();
    }

    @Test
    void theTracerWorksBehindAPathPrefixAndSurvivesAStrayMessage(Sandbox lab) throws Exception {
        Child tracer = traceThrough(lab, proxy(lab) + "/rabbit/#/queues").awaitLine("Tracing");

        lab.queues().publish("", lab.management().getQueues(lab.vhost()).get(0).getName(), List.of("stray"));
        tracer.awaitLine("not from the firehose");
        lab.queues().publish("amq.direct", "tea", List.of("tea"));

        tracer.awaitLine("amq.direct [tea] -> no queue").ctrlC();
        assertThat(lab.management().getVhost(lab.vhost()).isTracing()).isFalse();
    }

    @Test
    void theTracerOutlastsTheManagementApiAndSaysThatItCouldNotTurnTracingOff(Sandbox lab) throws Exception {
        Link link = lab.link(URI.create(lab.node().managementUrl()).getPort());
        Child tracer = traceThrough(lab, "http://127.0.0.1:" + link.port()).awaitLine("Tracing");

        link.takeDown();
        Thread.sleep(1_200); // it looks at the switch once a second
        lab.queues().publish("amq.direct", "tea", List.of("tea"));

        tracer.awaitLine("amq.direct [tea]").ctrlC();
        assertThat(tracer.output()).contains("Tracing may still be on", "No management API answers");
    }

    @Test
    void theTracerNamesTheCauseOfEachWrongAnswer(Sandbox lab) throws Exception {
        String proxy = proxy(lab);
        Map<String, String> causes = Map.of(
                lab.node().managementUrl() + "/no-such-prefix", "with its path prefix",
                proxy + "/login", "it is not the management API",
                proxy + "/other-json", "it is not the management API",
                proxy + "/read-only", "tracing did not change",
                proxy + "/broken", "HTTP 502",
                proxy + "/a|b", "not a valid address");

        causes.forEach((url, cause) -> {
            Child tracer = traceThrough(lab, url);
            assertThat(tracer.awaitExit()).as(url).isEqualTo(1);
            assertThat(tracer.output()).contains(cause).doesNotContain("Tracing.", "administrator", "\tat ");
        });
    }

    private static Child traceThrough(Sandbox lab, String managementUrl) {
        return lab.launch("tracer", Map.of("RABBITMQ_MANAGEMENT_URL", managementUrl), Tracer.class);
    }

    /** A web server with the real management API under /rabbit, and other things under other paths. */
    private String proxy(Sandbox lab) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/rabbit", exchange -> forward(lab, exchange, exchange.getRequestMethod()));
        server.createContext("/read-only", exchange -> forward(lab, exchange, "GET"));
        server.createContext("/login", exchange -> answer(exchange, 200, "<html>Please log in</html>"));
        server.createContext("/other-json", exchange -> answer(exchange, 200, "{\"status\":\"up\"}"));
        server.createContext("/broken", exchange -> answer(exchange, 502, "Bad gateway"));
        server.start();
        lab.closeLater(() -> server.stop(0));
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void forward(Sandbox lab, HttpExchange exchange, String method) throws IOException {
        String path = exchange.getRequestURI().getRawPath().replaceFirst("/[^/]+/api/", "");
        var body =
                HttpRequest.BodyPublishers.ofByteArray(exchange.getRequestBody().readAllBytes());
        HttpResponse<String> response = http.sendAsync(
                        request(lab, path).method(method, body).build(), HttpResponse.BodyHandlers.ofString())
                .join();
        answer(exchange, response.statusCode(), response.body());
    }

    private static void answer(HttpExchange exchange, int status, String text) throws IOException {
        try (exchange) {
            byte[] body = text.getBytes(UTF_8);
            exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }

    @Test
    void theTracingPluginWritesTheSameToAFileBodiesIncluded(Sandbox lab) throws Exception {
        Shop.declare(lab.channel());
        put(lab, "traces/" + lab.vhost() + "/lesson04", "{\"format\":\"text\",\"pattern\":\"publish.#\"}");

        lab.queues().publish(Shop.EVENTS, "payment.taken.us", List.of("card ending 4242"));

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
