package workshop.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JacksonException;
import com.fasterxml.jackson.core.type.TypeReference;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import workshop.lab.server.LabException;
import workshop.lab.server.Os;
import workshop.lab.server.Ports;
import workshop.view.scene.History;
import workshop.view.scene.Scene;

/** Serves the page on loopback. Each tab has a thread of its own, so a slow one holds up nothing else. */
final class PageServer implements AutoCloseable {
    private static final int LONGEST_REQUEST = 64 * 1_024;
    /** A write is how a closed tab is noticed. */
    private static final Duration KEEP_ALIVE = Duration.ofSeconds(5);

    private final Scene scene;
    private final String title;
    private final @Nullable Controls controls;
    private final HttpServer http;
    private final ExecutorService threads = Executors.newCachedThreadPool(LivePage::daemon);

    /** Without controls, the page plays a story. */
    PageServer(int port, Scene scene, String title, @Nullable Controls controls) throws IOException {
        this.scene = scene;
        this.title = title;
        this.controls = controls;
        System.setProperty("sun.net.httpserver.nodelay", "true"); // or an event may wait 40 ms for the next
        http = HttpServer.create(Ports.address(port), 0);
        http.setExecutor(threads);
        http.createContext("/", this::handle);
        http.start();
    }

    int port() {
        return http.getAddress().getPort();
    }

    @Override
    public void close() {
        http.stop(0);
        threads.shutdownNow();
    }

    private void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            Headers reply = exchange.getResponseHeaders();
            reply.set("Cache-Control", "no-store");
            reply.set("X-Content-Type-Options", "nosniff");
            reply.set("Content-Security-Policy", "frame-ancestors 'none'");
            reply.set("Cross-Origin-Resource-Policy", "same-origin");
            if (!isFromOurPage(exchange)) {
                send(exchange, 403, "text/plain", "Open this page as http://localhost:" + port());
                return;
            }
            switch (exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath()) {
                case "GET /" -> sendPage(exchange, controls == null ? "story" : "live", null);
                case "GET /replay.html" -> sendPage(exchange, "replay", scene.after(-1, Duration.ZERO));
                case "GET /steps" -> stream(exchange);
                case "POST /actions" -> perform(exchange);
                default -> send(exchange, 404, "text/plain", "There is nothing here.");
            }
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        }
    }

    /**
     * Another site can point a name of its own at this address, but cannot choose the Host header. It can also post here,
     * but cannot choose the Origin header, which a browser sends with each POST.
     */
    private boolean isFromOurPage(HttpExchange exchange) {
        String host = String.valueOf(exchange.getRequestHeaders().getFirst("Host"));
        String origin = exchange.getRequestHeaders().getFirst("Origin");
        return List.of("localhost:" + port(), Ports.HOST + ":" + port()).contains(host)
                && (origin == null ? exchange.getRequestMethod().equals("GET") : origin.equals("http://" + host));
    }

    private void sendPage(HttpExchange exchange, String mode, History.@Nullable Update recording) throws IOException {
        send(exchange, 200, "text/html", Page.html(new Page.Setup(mode, title, "", 0, 0, recording)));
    }

    private void stream(HttpExchange exchange) throws IOException, InterruptedException {
        exchange.getResponseHeaders().set("Content-Type", "text/event-stream");
        exchange.sendResponseHeaders(200, 0);
        OutputStream tab = exchange.getResponseBody();
        for (long sent = -1; ; ) {
            History.Update update = scene.after(sent, KEEP_ALIVE);
            tab.write(("retry: 500\ndata: " + Page.json(update) + "\n\n").getBytes(UTF_8));
            tab.flush();
            sent = update.last();
        }
    }

    private void perform(HttpExchange exchange) throws IOException, InterruptedException {
        byte[] request = exchange.getRequestBody().readNBytes(LONGEST_REQUEST + 1);
        if (controls == null) {
            send(exchange, 403, "text/plain", "A story has no buttons. Use " + Os.LAUNCHER + " up.");
        } else if (request.length > LONGEST_REQUEST) {
            send(exchange, 413, "text/plain", "That is too long: the page sends at most 64 KiB.");
        } else {
            try {
                Map<String, String> fields = Page.JSON.readValue(request, new TypeReference<>() {});
                controls.perform(Objects.requireNonNullElse(fields, Map.of()));
                send(exchange, 200, "text/plain", "Done.");
            } catch (JacksonException e) {
                send(exchange, 400, "text/plain", "The request is not a JSON object of texts.");
            } catch (IllegalArgumentException | LabException e) {
                send(exchange, 400, "text/plain", String.valueOf(e.getMessage()));
            }
        }
    }

    private static void send(HttpExchange exchange, int status, String type, String text) throws IOException {
        byte[] body = text.getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", type + "; charset=utf-8");
        exchange.sendResponseHeaders(status, body.length);
        exchange.getResponseBody().write(body);
    }
}
