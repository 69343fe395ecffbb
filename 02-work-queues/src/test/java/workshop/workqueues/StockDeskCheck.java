package workshop.workqueues;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static workshop.lab.journal.Kind.DECLARE_QUEUE;
import static workshop.lab.journal.Kind.DELIVER;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.answer.LongText;
import workshop.lab.answer.Program;
import workshop.lab.journal.Event;
import workshop.lab.journal.Message;
import workshop.workqueues.exercise.StockDesk;

/** The check plays the server. It reads the requests from the journal, where none can expire before it is seen. */
@ExerciseCheck
class StockDeskCheck {
    private static final Duration BRIEF = Duration.ofMillis(20);
    private static final Duration AMPLE = Duration.ofMillis(20_990);

    /** The broker changes this name on the way, into an address of its own. */
    private static final String DIRECT_REPLY_TO = "amq.rabbitmq.reply-to";

    private final Map<String, String> addressById = new ConcurrentHashMap<>();
    private Sandbox lab;

    interface Desk {
        Optional<String> ask(String item, Duration timeout) throws Exception;
    }

    Class<?> answer() {
        return StockDesk.class;
    }

    @Test
    void eachCustomerGetsTheAnswerToTheirOwnQuestion(Sandbox sandbox) throws Exception {
        lab = sandbox;
        takeTheRequests();
        Program program = new Program(answer());
        Desk desk = program.another(lab.channel(), lab.channel()).behind(Desk.class);

        lateRepliesReachNobody(desk);
        lateRepliesDoNotProlongTheWait(desk);
        aRushOfQuestionsLeavesNoConfusion(desk);
        customersAtTwoDesksAskAtOnce(
                desk, program.another(lab.channel(), lab.channel()).behind(Desk.class));
        aReplyComesBeforeThePublishHasReturned(program);
        theRequestsAndQueuesDoNotPileUp();
    }

    private void takeTheRequests() throws Exception {
        Channel server = lab.queues().channel();
        Stock.declare(server);
        server.basicConsume(
                Stock.REQUESTS,
                /* autoAck= */ true,
                (tag, request) -> addressById.put(
                        String.valueOf(request.getProperties().getCorrelationId()),
                        String.valueOf(request.getProperties().getReplyTo())),
                tag -> {});
    }

    private void lateRepliesReachNobody(Desk desk) throws Exception {
        Message tea = requestOf(new Customer(lab, desk, "tea", BRIEF).expectNoAnswer());
        Message coffee = requestOf(new Customer(lab, desk, "coffee", BRIEF).expectNoAnswer());

        Customer customer = new Customer(lab, desk, "coffee", AMPLE);
        Message request = requestOf(customer);
        reply(tea, "tea: 12 in stock");
        reply(coffee, "coffee: 9 in stock (out of date)");
        reply(replyTo(tea), null, "tea: sold out");
        reply(request, "coffee: 3 in stock");
        reply(request, "coffee: 3 in stock"); // the server crashed before its ack, and so answered twice
        customer.expectAnswer("coffee: 3 in stock");

        Customer next = new Customer(lab, desk, "coffee", Duration.ofDays(1));
        reply(requestOf(next), "coffee: 2 in stock");
        next.expectAnswer("coffee: 2 in stock");

        for (String answer : List.of("", " Figs:\n4 in stock ", LongText.TEXT)) {
            Customer last = new Customer(lab, desk, "figs", AMPLE);
            reply(requestOf(last), answer);
            last.expectAnswer(LongText.brief(answer));
        }
        requestOf(new Customer(lab, desk, "coffee", BRIEF).expectNoAnswer()); // an earlier answer is out of date
    }

    /** A busy machine blurs a short wait. So a desk passes at the first timeout that shows it to be punctual. */
    private void lateRepliesDoNotProlongTheWait(Desk desk) throws Exception {
        Message old = requests().get(0);
        for (int millis : List.of(80, 300, 2_000)) {
            Duration timeout = Duration.ofMillis(millis);
            int earlier = lab.journal().count(DELIVER);
            Customer customer = new Customer(lab, desk, "sugar", timeout);
            boolean returned = Wait.upTo(timeout.multipliedBy(7).dividedBy(4), () -> {
                reply(old, "tea: 12 in stock");
                return customer.hasLeft();
            });
            boolean manyCame = lab.journal().count(DELIVER) - earlier >= millis / 10;
            assertThat(returned || millis < 2_000)
                    .withFailMessage("With a timeout of 2 seconds, ask was still waiting after 3.5, while late replies "
                            + "kept coming.\nWork out one deadline at the start, and after each reply wait only for "
                            + "the time that is left.")
                    .isTrue();
            if (customer.expectNoAnswer().waited().toMillis() < millis * 5 / 4 && returned && manyCame) {
                return;
            }
        }
    }

    /** An id from the clock, or from a small range, comes twice here. */
    private void aRushOfQuestionsLeavesNoConfusion(Desk desk) throws Exception {
        long end = System.nanoTime() + Duration.ofSeconds(2).toNanos();
        for (int i = 0; i < 120 && System.nanoTime() - end < 0; i++) {
            try {
                assertThat(desk.ask("beans", Duration.ofNanos(1)))
                        .withFailMessage("Nobody replied about beans, and ask did not return empty.")
                        .isEmpty();
            } catch (IllegalArgumentException tooShort) {
                break; // a desk may refuse such a timeout
            }
        }
        List<Message> late = requests();
        for (Message request :
                late.stream().filter(each -> each.text().equals("beans")).toList()) {
            assertThat(late)
                    .withFailMessage(
                            "The question about %s has the same id as another, so a late reply to one passes for the "
                                    + "other.%nThe clock and a small random number repeat. A counter or a UUID does not.",
                            request.text())
                    .filteredOn(other -> address(other).equals(address(request)))
                    .hasSize(1);
        }

        Customer customer = new Customer(lab, desk, "Crème brûlée ", AMPLE);
        Message request = requestOf(customer);
        for (Message each : late) {
            reply(each, each.text() + ": sold out");
        }
        reply(request, "crème brûlée: 1 × 500 g");
        customer.expectAnswer("crème brûlée: 1 × 500 g");
    }

    /** A desk may have one question out at a time, or many. The newest is answered first. */
    private void customersAtTwoDesksAskAtOnce(Desk desk, Desk otherDesk) throws Exception {
        int answered = requests().size();
        List<Customer> customers = new ArrayList<>();
        for (String item : List.of("cocoa", "milk", "rice", "salt", "oats", "jam")) {
            Customer customer = new Customer(lab, customers.size() % 2 == 0 ? desk : otherDesk, item, AMPLE);
            Wait.until("the customer waits", customer::isIdle);
            customers.add(customer);
        }
        for (int seen = answered; seen < answered + customers.size(); ) {
            int known = seen;
            if (!Wait.upTo(Customer.PATIENCE, () -> requests().size() > known)) {
                break;
            }
            List<Message> all = requests();
            for (int i = all.size() - 1; i >= known; i--) {
                reply(all.get(i), all.get(i).text() + ": 5 in stock");
            }
            seen = all.size();
        }
        for (Customer customer : customers) {
            customer.expectAnswer(customer.item + ": 5 in stock");
        }
    }

    private void aReplyComesBeforeThePublishHasReturned(Program program) throws Exception {
        EarlyReply early = new EarlyReply(lab);
        Desk desk = program.another(early.channel(), early.channel()).behind(Desk.class);
        Customer customer = new Customer(lab, desk, "honey", AMPLE);
        Message request = requestOf(customer);
        early.send(() -> reply(request, "honey: 1 in stock"));
        assertThat(Wait.upTo(Customer.PATIENCE, customer::hasLeft))
                .withFailMessage(
                        "The reply about honey came before basicPublish had returned, and the desk missed it.\n"
                                + "Be ready for the reply before you send the request.")
                .isTrue();
        customer.expectAnswer("honey: 1 in stock");
    }

    private void theRequestsAndQueuesDoNotPileUp() {
        assertThat(Wait.upTo(Customer.PATIENCE, () -> lab.journal().unacked() == 0))
                .withFailMessage(
                        "Replies are never acknowledged, so the broker keeps them all. Leave autoAck on for replies.")
                .isTrue();
        assertThat(requests())
                .withFailMessage("A request has no expiration. While the server is down, such requests pile up, and "
                        + "nobody waits for their answers.")
                .allMatch(request -> request.properties().getExpiration() != null);
        for (Event event : lab.journal().events(DECLARE_QUEUE)) {
            if (event.method() instanceof AMQP.Queue.Declare queue
                    && !event.queue().equals(Stock.REQUESTS)) {
                assertThat(queue.getPassive() || queue.getExclusive() || queue.getAutoDelete())
                        .withFailMessage("The reply queue %s outlasts its desk. Make it exclusive.", event.queue())
                        .isTrue();
            }
        }
        if (lab.journal().count(DECLARE_QUEUE) > 20) {
            assertThat(Wait.upTo(
                            Customer.PATIENCE,
                            () -> lab.management().getQueues(lab.vhost()).size() <= 20))
                    .withFailMessage("Each question leaves a queue behind. Use one reply queue, or delete each.")
                    .isTrue();
        }
    }

    private Message requestOf(Customer customer) throws Exception {
        boolean sent = Wait.upTo(
                Customer.PATIENCE, () -> customer.hasLeft() || requests().size() > customer.earlierRequests);
        List<Message> all = requests();
        if (!sent || all.size() == customer.earlierRequests) {
            customer.rethrow();
            throw new AssertionError("A customer asked about " + customer.item + ", and no request went to "
                    + Stock.REQUESTS + ".\nAsk the server each time, because the stock changes.");
        }
        Message request = all.get(all.size() - 1);
        assertThat(request.text())
                .withFailMessage(
                        "The request about %s reads \"%s\". Send the item as UTF-8, unchanged.",
                        customer.item, request.text())
                .isEqualTo(customer.item);
        assertThat(request.properties().getReplyTo())
                .withFailMessage("The request has no replyTo, so the server cannot answer.")
                .isNotNull();
        assertThat(lab.journal().events(DECLARE_QUEUE))
                .withFailMessage("Declare %s: the desk may start before the server.", Stock.REQUESTS)
                .anyMatch(event -> event.queue().equals(Stock.REQUESTS));
        String expiration = request.properties().getExpiration();
        if (expiration != null) {
            assertThat(Long.parseLong(expiration))
                    .withFailMessage(
                            "With a timeout of %d ms, the request expires after %s ms. Let it last as long as the wait.",
                            customer.timeout.toMillis(), expiration)
                    .isBetween(customer.timeLeft().toMillis() - 2, customer.timeout.toMillis() + 5_000);
        }
        return request;
    }

    private List<Message> requests() {
        return lab.journal().events(PUBLISH).stream()
                .map(Event::message)
                .filter(message ->
                        message.exchange().isEmpty() && message.routingKey().equals(Stock.REQUESTS))
                .toList();
    }

    private static String address(Message request) {
        return request.properties().getReplyTo() + " " + request.properties().getCorrelationId();
    }

    private void reply(Message request, String answer) throws Exception {
        reply(replyTo(request), request.properties().getCorrelationId(), answer);
    }

    private String replyTo(Message request) {
        if (!DIRECT_REPLY_TO.equals(request.properties().getReplyTo())) {
            return request.properties().getReplyTo();
        }
        String id = String.valueOf(request.properties().getCorrelationId());
        long lifetime =
                Long.parseLong(Objects.requireNonNullElse(request.properties().getExpiration(), "5000"));
        Wait.upTo(Duration.ofMillis(10 + lifetime), () -> addressById.containsKey(id));
        return addressById.getOrDefault(id, "nobody");
    }

    private void reply(String queue, String id, String answer) throws Exception {
        lab.journal()
                .note(
                        "",
                        "the server replies \"" + LongText.brief(answer) + "\" "
                                + (id == null ? "without an id" : "with the id " + id));
        var properties = new AMQP.BasicProperties.Builder().correlationId(id).build();
        lab.queues().channel().basicPublish("", queue, properties, answer.getBytes(UTF_8));
    }
}
