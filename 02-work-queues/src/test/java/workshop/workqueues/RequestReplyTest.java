package workshop.workqueues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static workshop.lab.journal.Kind.REJECT;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.Delivery;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import workshop.common.Broker;
import workshop.common.ConfirmedPublisher;
import workshop.common.Text;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class RequestReplyTest {
    private static final Duration BRIEF = Duration.ofMillis(50);
    private static final Duration AMPLE = Duration.ofSeconds(30);
    private static final int TOO_LARGE = 17 << 20;

    private final ExecutorService callers = Executors.newCachedThreadPool();

    @AfterEach
    void stopTheCallers() {
        callers.shutdownNow();
    }

    @Test
    void lateAndOvertakingRepliesNeverReachTheWrongCaller(Sandbox lab) throws Exception {
        StockClient client = client(lab);
        StockRequests server = new StockRequests(lab);

        assertThatThrownBy(() -> client.ask("sugar", BRIEF)).hasMessageContaining("No answer");
        Future<String> tea = callers.submit(() -> client.ask("tea", AMPLE));
        Future<String> coffee = callers.submit(() -> client.ask("coffee", AMPLE));
        List<Delivery> requests = List.of(server.take(), server.take(), server.take());
        for (Delivery request : List.of(requests.get(0), requests.get(2), requests.get(1))) {
            server.reply(request, "about " + Text.of(request.getBody()));
        }

        assertThat(tea.get()).isEqualTo("about tea");
        assertThat(coffee.get()).isEqualTo("about coffee");
    }

    @Test
    void withNoServerTheCallTimesOutAndTheRequestExpires(Sandbox lab) throws Exception {
        StockClient client = client(lab);

        assertThatThrownBy(() -> client.ask("tea", BRIEF)).hasMessageContaining("No answer about 'tea' within 50 ms");

        Wait.until("the request has expired", () -> lab.queues().ready(Stock.REQUESTS) == 0);
    }

    @Test
    void aRequestThatCannotBeAnsweredDoesNotStopTheServer(Sandbox lab) throws Exception {
        StockClient client = client(lab);
        StockServer.serve(lab.channel(), publisher(lab), item -> switch (item) {
            case "everything" -> "x".repeat(TOO_LARGE);
            case "a bug" -> throw new IllegalStateException("a bug");
            default -> "about " + item;
        });
        Channel caller = lab.channel();
        String replyTo = Stock.declareReplyQueue(caller);

        request(caller, replyTo, "everything".getBytes(UTF_8));
        request(caller, replyTo, "a bug".getBytes(UTF_8));
        request(caller, replyTo, new byte[] {(byte) 0xff});
        request(caller, null, "tea".getBytes(UTF_8));
        request(caller, "a queue that is gone", "tea".getBytes(UTF_8));
        request(caller, "amq.rabbitmq.reply-to.nobody", "tea".getBytes(UTF_8));

        assertThat(client.ask("coffee", AMPLE)).isEqualTo("about coffee");
        assertThat(caller.messageCount(replyTo)).isZero();
        assertThat(lab.journal().count(REJECT)).isGreaterThanOrEqualTo(5);
    }

    @Test
    void aBadQuestionOrReplyFailsOneCallOnly(Sandbox lab) throws Exception {
        StockClient client = client(lab);
        StockRequests server = new StockRequests(lab);

        assertThatThrownBy(() -> client.ask("x".repeat(TOO_LARGE), AMPLE)).hasMessageContaining("larger than");
        Future<String> garbled = callers.submit(() -> client.ask("tea", AMPLE));
        server.reply(server.take(), new byte[] {(byte) 0xff});
        assertThatThrownBy(garbled::get).hasMessageContaining("UTF-8");

        Future<String> coffee = callers.submit(() -> client.ask("coffee", AMPLE));
        server.reply(server.take(), "3");
        assertThat(coffee.get()).isEqualTo("3");
    }

    @Test
    void aClientWhoseRepliesHaveStoppedSaysWhy(Sandbox lab) throws Exception {
        Connection replies = lab.factory().newConnection();
        StockClient client = new StockClient(publisher(lab), replies);
        StockRequests server = new StockRequests(lab);
        assertThatThrownBy(() -> client.ask("tea", BRIEF)).hasMessageContaining("No answer");

        replies.createChannel().queueDelete(server.take().getProperties().getReplyTo());

        Wait.untilAsserted(
                () -> assertThatThrownBy(() -> client.ask("tea", BRIEF)).hasMessageContaining("deleted"));
    }

    @Test
    void theClientAsksAgainAfterALossThatOnlyItNoticed(Sandbox lab) throws Exception {
        StockRequests server = new StockRequests(lab);
        Link link = lab.link();
        String url = lab.url(link.port()) + "?heartbeat=600"; // so that the broker does not notice the loss
        Child client = lab.launch("client", Map.of("RABBITMQ_URL", url), StockClient.class, "tea", "coffee");
        Delivery unanswered = server.take();

        link.cutClientSide();

        while (client.count("Answer") < 2 && client.isAlive()) {
            Delivery request = server.poll(50, MILLISECONDS);
            if (request != null) {
                server.reply(request, "about " + Text.of(request.getBody()));
            }
        }
        assertThat(client.awaitSuccess().lines()).containsSubsequence("Answer: about tea", "Answer: about coffee");
        String oldQueue = unanswered.getProperties().getReplyTo();
        assertThatThrownBy(() -> lab.queues().ready(oldQueue)).rootCause().hasMessageContaining("RESOURCE_LOCKED");
    }

    @Test
    void theServerAnswersAgainAfterLosingItsConnections(Sandbox lab) throws Exception {
        StockClient client = client(lab);
        Link link = lab.link();
        Child server = lab.launch("server", Map.of("RABBITMQ_URL", lab.url(link.port())), StockServer.class);
        server.awaitLine("Waiting");

        link.cut();

        server.awaitLine("reconnecting");
        assertThatCode(() -> client.ask("tea", AMPLE)).doesNotThrowAnyException();
    }

    private static StockClient client(Sandbox lab) throws Exception {
        return new StockClient(publisher(lab), lab.factory().newConnection());
    }

    private static ConfirmedPublisher publisher(Sandbox lab) {
        return lab.closeLater(new ConfirmedPublisher(Broker.at(lab.url()), "stock"));
    }

    private static void request(Channel channel, String replyTo, byte[] body) throws Exception {
        channel.confirmSelect();
        channel.basicPublish(
                "",
                Stock.REQUESTS,
                new AMQP.BasicProperties.Builder().replyTo(replyTo).build(),
                body);
        channel.waitForConfirmsOrDie(30_000);
    }
}
