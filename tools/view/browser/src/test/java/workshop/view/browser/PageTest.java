package workshop.view.browser;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static workshop.lab.journal.Kind.PUBLISH;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ReducedMotion;
import com.microsoft.playwright.options.SelectOption;
import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workshop.lab.LabTest;
import workshop.lab.Ledger;
import workshop.lab.Link;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.journal.Event;
import workshop.lab.journal.Story;
import workshop.lab.server.Os;
import workshop.lab.server.Ports;
import workshop.view.LivePage;
import workshop.view.Replay;
import workshop.view.Stage;
import workshop.view.scene.Survey;

/** The page in Chromium, in front of a real broker. */
@LabTest
class PageTest {
    private static final String MARKUP = "</script><img src=x onerror=\"document.title='ran'\">";

    @AutoClose
    private static final Chromium chromium = new Chromium();

    private final List<String> scriptErrors = new ArrayList<>();
    private final int amqpPort = Ports.free();
    private final int pagePort = Ports.free();
    private Sandbox lab;
    private Stage stage;
    private Page page;

    @BeforeEach
    void openThePage(Sandbox lab) throws IOException {
        this.lab = lab;
        stage = new Stage(lab.nodes(), List.of(amqpPort), pagePort);
        page = chromium.newPage(scriptErrors);
        page.navigate(stage.pageUrl());
        assertThat(page.locator(".nodes")).containsText("rabbit"); // the first steps have come
    }

    @AfterEach
    void closeThePage() throws Exception {
        page.close();
        stage.close();
        Assertions.assertThat(scriptErrors).isEmpty();
    }

    @Test
    void aMessageCrossesThePictureAndTellsItsLife() throws Exception {
        assertThat(page.locator(".empty")).containsText(Os.LAUNCHER + " run 01 Producer");
        Channel producer = shop("till");
        publish(producer, "order.placed", "order 1");
        producer.waitForConfirmsOrDie(30_000);
        assertThat(box("billing")).containsText("1 ready");
        Channel consumer = connect("biller");
        long tag = consumer.basicGet("billing", false).getEnvelope().getDeliveryTag();
        assertThat(box("biller")).containsText("1 held");
        assertThat(box("billing")).containsText("1 unacked");
        consumer.basicAck(tag, /* multiple= */ false);
        assertThat(total("acked")).hasText("1");

        page.getByText("till publishes \"order 1\"").click();
        assertThat(page.locator("section")).isFocused();
        assertThat(page.locator(".sequence .word b"))
                .hasText(new String[] {"published", "routed", "confirmed", "delivered", "acked"});
        assertThat(page.locator(".reasons li"))
                .containsText(
                        new String[] {"matches the binding \"order.*\"", "does not match the binding \"refund.#\""});
        assertThat(page.locator(".properties")).containsText("persistent");
    }

    @Test
    void timeCanBePausedSteppedAndScrubbedByKeyboard() throws Exception {
        Channel producer = shop("till");
        publish(producer, "order.placed", "order 1");
        assertThat(total("confirmed")).hasText("1");
        page.keyboard().press("Space");
        publish(producer, "order.placed", "order 2");
        producer.waitForConfirmsOrDie(30_000);

        stepUntil("till publishes \"order 2\"");
        assertThat(total("sent")).hasText("2");
        assertThat(total("confirmed")).hasText("1");
        assertThat(box("till")).containsText("1 unconfirmed");
        page.keyboard().press("ArrowLeft");
        assertThat(total("sent")).hasText("1");
        page.getByLabel("Time").press("Home");
        assertThat(page.locator(".box")).hasCount(0);
        button("Go live").press("Enter");
        assertThat(total("confirmed")).hasText("2");
    }

    @Test
    void messagesMoveUnlessMotionIsReduced() throws Exception {
        Channel producer = shop("till");
        page.evaluate("() => { performance.now = () => 0; }"); // or a slow machine may draw no frame in a token's time
        page.evaluate("""
                () => addEventListener('animationstart', (event) => { document.title = event.target.title; }, { once: true })""");
        publish(producer, "order.placed", "order 1");
        assertThat(page).hasTitle("order 1 published");

        page.emulateMedia(new Page.EmulateMediaOptions().setReducedMotion(ReducedMotion.REDUCE));
        publish(producer, "order.placed", "order 2");
        assertThat(total("confirmed")).hasText("2");
        Assertions.assertThat(page.evaluate("() => document.getAnimations().length"))
                .isEqualTo(0);
    }

    @Test
    void theFormsPublishBindAndUnbind() throws Exception {
        shop("till");
        button("Try it").click();
        Locator bind = page.getByRole(AriaRole.FORM, new Page.GetByRoleOptions().setName("Bind"));
        bind.getByLabel("Queue").selectOption(new SelectOption().setLabel("refunds"));
        bind.getByLabel("Key").fill("tea.#");
        button("Bind").click();
        assertThat(page.locator(".bindings")).containsText("tea.#");
        Wait.until(
                "it is bound",
                () -> lab.management().getQueueBindings(lab.vhost(), "refunds").size() == 3);
        Locator publish = page.getByRole(AriaRole.FORM, new Page.GetByRoleOptions().setName("Publish"));
        publish.getByLabel("Exchange").selectOption(new SelectOption().setLabel("shop"));
        publish.getByLabel("Key").fill("tea.green");
        publish.getByLabel("Body").fill("绿茶");
        button("Publish").click();
        assertThat(total("confirmed")).hasText("1");
        Assertions.assertThat(lab.queues().drainTexts("refunds")).containsExactly("绿茶");

        button("Remove tea.# from refunds").click();
        Wait.until(
                "it is unbound",
                () -> lab.management().getQueueBindings(lab.vhost(), "refunds").size() == 2);
        assertThat(page.locator(".bindings")).not().containsText("tea.#");
    }

    @Test
    void theButtonsBreakTheNetwork() throws Exception {
        Channel producer = shop("till");
        Channel other = connect("other");
        publish(other, "order.placed", "order 1");
        other.waitForConfirmsOrDie(30_000);
        swallowTheNext("confirm");
        publish(producer, "order.placed", "order 2");
        Assertions.assertThatThrownBy(() -> producer.waitForConfirms(30_000))
                .isInstanceOf(ShutdownSignalException.class);
        assertThat(box("till")).containsText("1 unconfirmed");

        swallowTheNext("ack");
        Channel consumer = connect("biller");
        consumer.basicAck(consumer.basicGet("billing", false).getEnvelope().getDeliveryTag(), false);
        Wait.until("the ack is lost", () -> !consumer.isOpen() && lab.queues().ready("billing") == 2);

        Assertions.assertThat(other.isOpen()).isTrue();
        button("Break it").click();
        button("cut other").click();
        Wait.until("it is cut", () -> !other.isOpen());
        assertThat(total("acked")).hasText("0");
    }

    @Test
    void theButtonsBreakANode() throws Exception {
        Channel producer = shop("till");
        producer.basicPublish("shop", "order.placed", /* transient */ null, "order 1".getBytes(UTF_8));
        producer.waitForConfirmsOrDie(30_000);
        button("Break it").click();
        for (List<String> fault : List.of(List.of("freeze", "frozen", "thaw"), List.of("kill", "down", "start"))) {
            button(fault.get(0)).dblclick(new Locator.DblclickOptions().setDelay(200));
            assertThat(page.locator(".nodes")).containsText(fault.get(1));
            Assertions.assertThat(lab.node().isServing()).isFalse();
            button(fault.get(2)).click();
            assertThat(button("freeze")).isVisible();
        }
        assertThat(box("billing")).containsText("0 ready");

        button("raise alarm").click();
        Wait.until(
                "the alarm is on",
                () -> lab.node()
                        .run("rabbitmqctl", "eval", "rabbit_alarm:get_alarms().")
                        .contains("memory"));
        publish(connect("blocked till"), "order.placed", "order 2");
        assertThat(box("blocked till").locator("small")).hasText("blocked");
        button("clear alarm").click();
        assertThat(total("confirmed")).hasText("2");
    }

    @Test
    void aFloodOverFiftyQueuesIsGroupedAndCountedAsTheLedgerCounts() throws Exception {
        Ledger ledger = new Ledger("orders");
        page.evaluate("""
                () => new MutationObserver(() => {
                  if (document.querySelector('.legend b')) document.title = 'It has said that it groups them';
                }).observe(document.body, { childList: true, subtree: true })""");
        Channel consumer = connect("biller");
        for (int i = 0; i < 50; i++) {
            consumer.queueDeclare("q" + i, true, false, false, null);
            consumer.basicConsume(
                    "q" + i,
                    (tag, delivery) -> {
                        ledger.applied(delivery.getProperties().getMessageId());
                        consumer.basicAck(delivery.getEnvelope().getDeliveryTag(), false);
                    },
                    tag -> {});
        }
        Channel producer = connect("till");
        for (int i = 0; i < 30_000; i++) {
            ledger.sent("order " + i);
            producer.basicPublish(
                    "",
                    "q" + i % 50,
                    new AMQP.BasicProperties.Builder().messageId("order " + i).build(),
                    new byte[0]);
        }
        producer.waitForConfirmsOrDie(120_000);
        Wait.until("all are done", ledger::isExact);

        for (String word : List.of("sent", "confirmed", "acked")) {
            assertThat(total(word)).hasText("30,000");
        }
        assertThat(page.locator(".box.queue")).hasCount(50);
        assertThat(page.locator(".box .some")).hasCount(0);
        assertThat(page).hasTitle("It has said that it groups them");
        Assertions.assertThat(Integer.parseInt(page.getByLabel("Time").getAttribute("max")))
                .isLessThanOrEqualTo(5_000);
    }

    @Test
    void boxesKeepTheirPlaceAndOneLessonCanBeShownAlone() throws Exception {
        Channel channel = connect("till");
        for (String queue : List.of("lesson02.tasks", "lesson03.audit")) {
            channel.queueDeclare(queue, true, false, false, null);
        }
        double before = box("lesson03.audit").boundingBox().y;
        channel.queueDelete("lesson02.tasks");
        assertThat(box("lesson02.tasks")).hasCount(0);
        Assertions.assertThat(box("lesson03.audit").boundingBox().y).isEqualTo(before);
        channel.queueDeclare("lesson01.orders", true, false, false, null);

        page.getByLabel("Show").selectOption("lesson01");
        page.reload();
        assertThat(page.locator(".box b")).hasText(new String[] {"lesson01.orders"});
    }

    @Test
    void itSurvivesAReloadAndARestartOfItsServer() throws Exception {
        publish(shop("till"), "order.placed", "order 1");
        assertThat(total("confirmed")).hasText("1");
        page.reload();
        assertThat(page.locator(".events")).containsText("till publishes \"order 1\"");

        stage.close();
        assertThat(page.locator(".banner")).containsText("has stopped");
        stage = new Stage(lab.nodes(), List.of(amqpPort), pagePort);
        assertThat(page.locator(".banner")).hasCount(0);
        assertThat(total("sent")).hasText("0");
        assertThat(box("billing")).containsText("1 ready");

        stage.close();
        assertThat(page.locator(".banner")).containsText("has stopped");
        lab.closeLater(LivePage.ofStory(pagePort, "A story", lab));
        assertThat(page.locator("h1")).hasText("A story");
    }

    @Test
    void aReplayOpensOfflineAtTheLossAndShowsMarkupAsText() throws Exception {
        Channel channel = lab.factory().newConnection(MARKUP).createChannel();
        channel.queueDeclare(MARKUP, true, false, false, null);
        Link link = lab.network().link();
        link.before(PUBLISH.of("order 2"), link::cut);
        for (String id : List.of("order 1", "order 2")) {
            var properties = new AMQP.BasicProperties.Builder().messageId(id).headers(Map.of(MARKUP, MARKUP));
            channel.basicPublish("", MARKUP, properties.build(), MARKUP.getBytes(UTF_8));
        }
        Wait.until("the link is cut", () -> !channel.isOpen());
        String cause = "order 2 is lost. " + MARKUP;
        List<Event> events = lab.journal().events();
        Path file = lab.folder().resolve("a replay.html");
        new Replay(MARKUP, cause, List.of(), events, Story.eventsBehind(cause, events), Survey.EMPTY).saveAs(file);

        page.context().setOffline(true);
        page.navigate(file.toUri().toString());
        assertThat(page.locator(".banner.cause")).hasText(cause);
        assertThat(page.locator(".now")).containsText("\"order 2\" is gone: it never reached RabbitMQ");
        assertThat(page.locator("section pre")).hasText(MARKUP);
        assertThat(page.locator(".box.queue b")).hasText(MARKUP);
        assertThat(page.locator("img")).hasCount(0);
    }

    @Test
    void aStoryPlaysByItselfWithItsWords() throws Exception {
        LivePage story = lab.closeLater(LivePage.ofStory(0, "A story", lab));
        story.say("One order is sent.");
        lab.queues().channel().queueDeclare("orders", true, false, false, null);
        lab.queues().publish("", "orders", List.of("order 1"));
        story.stopFollowing();

        page.navigate(story.url());
        assertThat(page.locator(".banner.story")).hasText("One order is sent.");
        assertThat(box("orders")).containsText("1 ready");
        assertThat(button("Break it")).hasCount(0);
    }

    private void swallowTheNext(String answer) {
        button("Break it").click();
        button("swallow the next " + answer).click();
        button("Events").click();
        assertThat(page.locator(".events")).containsText("the next " + answer + " will be lost");
    }

    /** A step can be taken only once it has come. */
    private void stepUntil(String sentence) {
        Wait.untilAsserted(() -> {
            page.keyboard().press("ArrowRight");
            page.evaluate("() => new Promise(requestAnimationFrame)");
            Assertions.assertThat(page.locator(".now").textContent()).contains(sentence);
        });
    }

    private Channel shop(String client) throws Exception {
        Channel channel = connect(client);
        channel.exchangeDeclare("shop", "topic", /* durable= */ true);
        channel.queueDeclare("billing", true, false, false, null);
        channel.queueBind("billing", "shop", "order.*");
        channel.queueDeclare("refunds", true, false, false, null);
        channel.queueBind("refunds", "shop", "refund.#");
        return channel;
    }

    private Channel connect(String client) throws Exception {
        Channel channel = lab.factory(amqpPort).newConnection(client).createChannel();
        channel.confirmSelect();
        return channel;
    }

    private static void publish(Channel channel, String key, String id) throws IOException {
        var properties = new AMQP.BasicProperties.Builder().messageId(id).deliveryMode(2);
        channel.basicPublish("shop", key, properties.build(), id.getBytes(UTF_8));
    }

    private Locator box(String name) {
        return page.locator(".box[data-name='" + name + "']");
    }

    private Locator total(String word) {
        return page.locator("[data-total=" + word + "]");
    }

    private Locator button(String name) {
        return page.getByRole(
                AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name).setExact(true));
    }
}
