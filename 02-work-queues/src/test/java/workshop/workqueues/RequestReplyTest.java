package workshop.workqueues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import workshop.common.Subscription;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class RequestReplyTest {
    private static final Duration BRIEF = Duration.ofMillis(50);
    private static final Duration AMPLE = Duration.ofSeconds(30);

    @Test
    void lateAndOvertakingRepliesNeverReachTheWrongCaller(Sandbox lab) throws Exception {
        StockClient client = new StockClient(lab.channel(), lab.channel());
        List<Delivery> requests = new CopyOnWriteArrayList<>();
        Channel server = lab.channel();
        server.basicConsume(
                Stock.REQUESTS, /* autoAck= */ true, new Subscription(server, (tag, request) -> requests.add(request)));
        ExecutorService callers = Executors.newCachedThreadPool();
        lab.closeLater(callers::shutdownNow);

        assertThatThrownBy(() -> client.ask("sugar", BRIEF)).hasMessageContaining("No answer");
        Future<String> tea = callers.submit(() -> client.ask("tea", AMPLE));
        Future<String> coffee = callers.submit(() -> client.ask("coffee", AMPLE));
        Wait.until("three requests are in", () -> requests.size() == 3);
        for (Delivery request : List.of(requests.get(0), requests.get(2), requests.get(1))) {
            StockServer.reply(server, request, "about " + new String(request.getBody(), UTF_8));
        }

        assertThat(tea.get()).isEqualTo("about tea");
        assertThat(coffee.get()).isEqualTo("about coffee");
    }

    @Test
    void withNoServerTheCallTimesOutAndTheRequestExpires(Sandbox lab) throws Exception {
        StockClient client = new StockClient(lab.channel(), lab.channel());

        assertThatThrownBy(() -> client.ask("tea", BRIEF)).hasMessageContaining("No answer about 'tea' within 50 ms");

        Wait.until("the request has expired", () -> lab.ready(Stock.REQUESTS) == 0);
    }

    @Test
    void aRequestThatCannotBeAnsweredDoesNotStopTheServer(Sandbox lab) throws Exception {
        StockClient client = new StockClient(lab.channel(), lab.channel());
        StockServer.serve(lab.channel(), lab.channel(), item -> "half is " + Integer.parseInt(item) / 2);

        lab.publish("", Stock.REQUESTS, List.of("4")); // has no replyTo
        assertThatThrownBy(() -> client.ask("not a number", BRIEF)).hasMessageContaining("No answer");

        assertThat(client.ask("8", AMPLE)).isEqualTo("half is 4");
    }

    @Test
    void theServerAnswersAgainAfterLosingItsConnections(Sandbox lab) throws Exception {
        StockClient client = new StockClient(lab.channel(), lab.channel());
        Link link = lab.link();
        Child server = lab.launch("server", Map.of("RABBITMQ_URL", lab.url(link.port())), StockServer.class);
        server.awaitLine("Waiting");

        link.cut();

        server.awaitLine("reconnecting");
        Wait.untilAsserted(() ->
                assertThatCode(() -> client.ask("tea", Duration.ofSeconds(2))).doesNotThrowAnyException());
    }
}
