package workshop.payments.shop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;

/** The payment provider, as an HTTP server that only this machine can reach. The README describes its API. */
public final class ProviderServer implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final int SLOW_MILLIS = 200;
    private static final int LARGEST_BODY = 65_536;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;
    private final Books books;
    private final Consumer<Entry> listener;

    /** Port 0 is any free one. The listener gets each entry before the answer is sent, and so may hold it back. */
    public ProviderServer(int port, Books books, Consumer<Entry> listener) throws IOException {
        this.books = books;
        this.listener = listener;
        System.setProperty("sun.net.httpserver.nodelay", "true"); // otherwise each answer takes 40 ms
        server =
                HttpServer.create(new InetSocketAddress(InetAddress.getAllByName(HOST)[0], port), /* backlog= */ 1_000);
        server.setExecutor(threads);
        server.createContext("/", this::handle);
        server.start();
    }

    public String url() {
        return "http://" + HOST + ":" + server.getAddress().getPort();
    }

    private void handle(HttpExchange exchange) throws IOException {
        Request request = Request.from(exchange.getRequestBody().readNBytes(LARGEST_BODY));
        if (!exchange.getRequestMethod().equals("POST")
                || !exchange.getRequestURI().getPath().equals("/charges")) {
            Entry wrong = new Entry(request, System.nanoTime(), null, 404, "use_post_charges", /* charged= */ false);
            listener.accept(wrong);
            answer(exchange, wrong);
            return;
        }
        String key = exchange.getRequestHeaders().getFirst("Idempotency-Key");
        Entry entry = books.enter(request, key);
        try {
            listener.accept(entry);
            Thread.sleep(entry.reaction() == Reaction.SLOWLY ? SLOW_MILLIS : 0);
        } catch (InterruptedException closing) {
            Thread.currentThread().interrupt();
        } finally {
            if (entry.status() == 201) {
                books.finish(key);
            }
        }
        if (entry.reaction() == Reaction.HANG_UP || entry.reaction() == Reaction.CHARGE_AND_HANG_UP) {
            exchange.close();
        } else if (entry.reaction() != Reaction.CHARGE_AND_FALL_SILENT) {
            answer(exchange, entry);
        }
    }

    private static void answer(HttpExchange exchange, Entry entry) throws IOException {
        String field = entry.status() == 201 ? "chargeId" : "error";
        byte[] json = "{\"%s\":\"%s\"}".formatted(field, entry.result()).getBytes(UTF_8); // both are our own words
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", "application/json");
            exchange.sendResponseHeaders(entry.status(), json.length);
            exchange.getResponseBody().write(json);
        }
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
