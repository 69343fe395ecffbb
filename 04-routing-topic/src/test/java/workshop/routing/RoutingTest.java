package workshop.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

@LabTest
class RoutingTest {
    private Sandbox lab;
    private Channel channel;
    private Sender sender;

    @BeforeEach
    void declareTheShop(Sandbox sandbox) throws Exception {
        lab = sandbox;
        channel = lab.channel();
        Shop.declare(channel);
        sender = new Sender(channel);
    }

    @Test
    void aDirectExchangeNeedsTheExactKey() throws Exception {
        channel.queueBind(Shop.REVIEW, Shop.PARCELS, "#");

        assertThat(route(Shop.PARCELS, "express")).containsExactly(Shop.EXPRESS);
        assertThat(route(Shop.PARCELS, "Express")).isEmpty();
        assertThat(route(Shop.PARCELS, "express.eu")).isEmpty();
    }

    @Test
    void everyMatchingQueueGetsOneCopyHoweverManyOfItsBindingsMatch() throws Exception {
        channel.queueBind(Shop.BILLING, Shop.EVENTS, "*.taken.*");

        assertThat(route(Shop.EVENTS, "payment.taken.eu")).containsExactly(Shop.BILLING, Shop.EUROPE);
        assertThat(route(Shop.EVENTS, "payment.failed.us")).containsExactly(Shop.BILLING);
    }

    @Test
    void theBrokerAnswersThePredictionTable() {
        assertThat(lab.launch("predict", Predict.class).awaitSuccess().lines())
                .containsExactly(
                        "'order.*' matches 'order.paid'",
                        "'order.*' does not match 'order.paid.eu'",
                        "'order.*' does not match 'order'",
                        "'order.#' matches 'order'",
                        "'order.#.eu' matches 'order.eu'",
                        "'#.eu' matches 'order.paid.eu'",
                        "'order*' does not match 'orders'",
                        "'order.paid' does not match 'order.*'",
                        "'order.*' does not match 'Order.paid'",
                        "'order.*' matches 'order.'",
                        "'*' does not match ''",
                        "'#' matches ''");
        assertThat(lab.launch("predict", Predict.class, "*.eu", "a.eu", "eu")
                        .awaitSuccess()
                        .lines())
                .containsExactly("'*.eu' matches 'a.eu'", "'*.eu' does not match 'eu'");
        Wait.untilAsserted(() -> assertThat(lab.management().getExchanges(lab.vhost()))
                .noneMatch(exchange -> exchange.getName().startsWith("lesson04.predict")));
    }

    @Test
    void aHeadersExchangeMatchesAllOrAnyAndIgnoresTheKey() throws Exception {
        assertThat(route(Map.of("region", "eu", "customer", "business"))).containsExactly(Shop.VAT);
        assertThat(route(Map.of("region", "eu"))).isEmpty();
        assertThat(route(Map.of("region", "eu", "customer", "new"))).containsExactly(Shop.REVIEW);
        assertThat(route(Map.of("region", "eu", "customer", "business", "amount", "large")))
                .containsExactly(Shop.VAT, Shop.REVIEW);
    }

    @Test
    void aNumberInAHeaderDoesNotMatchItsText() throws Exception {
        channel.queueBind(Shop.REVIEW, Shop.INVOICES, "", Map.of("year", 2030));

        assertThat(route(Map.of("year", 2030))).containsExactly(Shop.REVIEW);
        assertThat(route(Map.of("year", "2030"))).isEmpty();
    }

    @Test
    void anUnroutableMessageIsConfirmedAndLost() throws Exception {
        Ledger ledger = new Ledger("parcels");

        for (String key : List.of("express", "drone")) {
            lab.queues().publish(Shop.PARCELS, key, List.of(key)); // with confirms, without mandatory
            ledger.confirmed(key);
        }

        for (String queue : Shop.QUEUES) {
            ledger.applied(lab.queues().drainTexts(queue));
        }
        assertThat(ledger.lostAfterConfirm()).containsExactly("drone");
    }

    @Test
    void withMandatoryItComesBackBeforeItsConfirm() throws Exception {
        List<String> heard = new CopyOnWriteArrayList<>();
        channel.addReturnListener(back -> heard.add("return " + back.getReplyText()));
        channel.addConfirmListener((tag, multiple) -> heard.add("confirm"), (tag, multiple) -> heard.add("nack"));

        assertThat(sender.send(Shop.PARCELS, "drone", Map.of(), "tea")).isFalse();
        assertThat(sender.send(Shop.PARCELS, "express", Map.of(), "tea")).isTrue();

        assertThat(heard).containsExactly("return NO_ROUTE", "confirm", "confirm");
    }

    @Test
    void anAlternateExchangeKeepsItWithItsKeyAndNothingComesBack() throws Exception {
        assertThat(sender.send(Shop.EVENTS, "paymnet.taken.us", Map.of(), "typo"))
                .isTrue();
        assertThat(sender.send(Shop.EVENTS, "payment.taken.us", Map.of(), "fine"))
                .isTrue();

        assertThat(lab.queues().drain(Shop.UNROUTED))
                .map(message -> message.getEnvelope().getRoutingKey())
                .containsExactly("paymnet.taken.us");
    }

    @Test
    void oneMatchHidesAMissingBinding() throws Exception {
        assertThat(route(Shop.EVENTS, "paymnet.taken.eu")).containsExactly(Shop.EUROPE);
    }

    @Test
    void whenTheAlternateExchangeIsGoneOnlyMandatoryTells() throws Exception {
        channel.exchangeDelete(Shop.UNROUTED);

        lab.queues().publish(Shop.EVENTS, "paymnet.taken.us", List.of("confirmed all the same"));

        assertThat(route(Shop.EVENTS, "paymnet.taken.us")).isEmpty();
    }

    @Test
    void aMessageThatAFullQueueRefusesIsNotCalledSent() throws Exception {
        Shop.declareQueue(channel, "lesson04.full", Map.of("x-max-length", 0, "x-overflow", "reject-publish"));

        assertThatThrownBy(() -> sender.send("", "lesson04.full", Map.of(), "tea"))
                .hasMessageContaining("refused");
    }

    @Test
    void theMainsTakeArgumentsAndExplainBadOnes() throws Exception {
        Child good = lab.launch("producer", Producer.class, "invoices", "", "customer=new");
        Map<String, Child> bad = Map.of(
                "matches drone, so it came back", lab.launch("producer", Producer.class, "parcels", "drone"),
                "no exchange called 'post'", lab.launch("producer", Producer.class, "post", "express"),
                "key is missing", lab.launch("producer", Producer.class, "events"),
                "'region' has no value", lab.launch("producer", Producer.class, "invoices", "", "region"),
                "255 bytes", lab.launch("predict", Predict.class, "#", "é".repeat(128)),
                "needs a routing key", lab.launch("predict", Predict.class, "#"),
                "no partition '3'", lab.launch("worker", OrderWorker.class, "3"));

        good.awaitSuccess();
        assertThat(lab.queues().drainTexts(Shop.REVIEW)).containsExactly("{customer=new}");
        bad.forEach((cause, child) -> {
            assertThat(child.awaitExit()).isEqualTo(1);
            assertThat(child.output()).contains(cause, "Next:").doesNotContain("\tat ");
        });
    }

    private List<String> route(String exchange, String key) throws Exception {
        return queuesWithACopy(sender.send(exchange, key, Map.of(), "tea"));
    }

    private List<String> route(Map<String, Object> headers) throws Exception {
        return queuesWithACopy(sender.send(Shop.INVOICES, "any key at all", headers, "tea"));
    }

    /** Names a queue once for each copy in it. */
    private List<String> queuesWithACopy(boolean calledSent) throws Exception {
        List<String> queues = new ArrayList<>();
        for (String queue : Shop.QUEUES) {
            lab.queues().drain(queue).forEach(copy -> queues.add(queue));
        }
        assertThat(calledSent).isEqualTo(!queues.isEmpty());
        return queues;
    }
}
