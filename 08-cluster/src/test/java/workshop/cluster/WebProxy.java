package workshop.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import workshop.lab.server.Ports;

/** A web server in front of a real management API. It serves that under /mq, or shows a page of its own. */
final class WebProxy implements AutoCloseable {
    record Page(int status, String body) {}

    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final HttpServer server = HttpServer.create(Ports.address(0), /* backlog= */ 0);
    private final String target;
    private volatile Page ownPage;

    WebProxy(String target) throws IOException {
        this.target = target;
        server.createContext("/mq/", this::answer);
        server.start();
    }

    /** Without the prefix. */
    String url() {
        return "http://" + Ports.HOST + ":" + server.getAddress().getPort();
    }

    void answerEverythingWith(Page page) {
        ownPage = page;
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            Page page = ownPage != null ? ownPage : forward(exchange);
            exchange.sendResponseHeaders(page.status(), /* a body of any length */ 0);
            exchange.getResponseBody().write(page.body().getBytes(UTF_8));
        }
    }

    private Page forward(HttpExchange exchange) {
        String path = exchange.getRequestURI().toString().substring("/mq".length());
        HttpRequest request = HttpRequest.newBuilder(URI.create(target + path))
                .header("Authorization", exchange.getRequestHeaders().getFirst("Authorization"))
                .build();
        var response = http.sendAsync(request, BodyHandlers.ofString()).join();
        return new Page(response.statusCode(), response.body());
    }

    @Override
    public void close() {
        server.stop(/* delay= */ 0);
    }
}
