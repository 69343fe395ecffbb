package workshop.workqueues;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Delivery;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.workqueues.exercise.StockDesk;

@ExerciseCheck
class StockDeskCheck {
    private static final Duration BRIEF = Duration.ofMillis(30);
    private static final Duration AMPLE = Duration.ofSeconds(20);

    private StockRequests server;

    interface Desk {
        Optional<String> ask(String item, Duration timeout) throws Exception;
    }

    Desk answer(Channel requests, Channel replies) throws IOException {
        return new StockDesk(requests, replies)::ask;
    }

    @Test
    void eachCustomerGetsTheAnswerToTheirOwnQuestion(Sandbox lab) throws Exception {
        server = new StockRequests(lab);
        Desk desk = answer(lab.channel(), lab.channel());

        Delivery tea = askUntilTimeout(lab, desk, "tea");
        Delivery oldCoffee = askUntilTimeout(lab, desk, "coffee");
        Future<Optional<String>> first = ask(lab, desk, "coffee", AMPLE);
        Delivery newCoffee = nextRequest();
        Future<Optional<String>> second = ask(lab, desk, "cocoa", AMPLE);
        Delivery cocoa = server.poll(30, MILLISECONDS); // a desk may or may not have two questions out at once
        server.reply(tea, "tea: 12 in stock");
        server.reply(oldCoffee, "coffee: 9 in stock (out of date)");
        if (cocoa != null) {
            server.reply(cocoa, "cocoa: 5 in stock");
        }
        server.reply(newCoffee, "coffee: 3 in stock");

        expect(first, "coffee", "coffee: 3 in stock");
        if (cocoa == null) {
            server.reply(nextRequest(), "cocoa: 5 in stock");
        }
        expect(second, "cocoa", "cocoa: 5 in stock");
    }

    /** Lets a question time out, and returns its request for a late reply. */
    private Delivery askUntilTimeout(Sandbox lab, Desk desk, String item) throws Exception {
        assertThat(endsEmpty(ask(lab, desk, item, BRIEF)))
                .withFailMessage("The server did not reply, and ask did not return empty when its time was up.%n"
                        + "A caller must never wait longer than its timeout.")
                .isTrue();
        return nextRequest();
    }

    private static boolean endsEmpty(Future<Optional<String>> answer) throws Exception {
        return Wait.upTo(Duration.ofSeconds(3), answer::isDone) && answer.get().isEmpty();
    }

    private Delivery nextRequest() throws InterruptedException {
        Delivery request = server.poll(3, SECONDS);
        if (request == null || request.getProperties().getReplyTo() == null) {
            throw new AssertionError("ask must send a request to " + Stock.REQUESTS + ", with replyTo set.");
        }
        return request;
    }

    private static void expect(Future<Optional<String>> answer, String item, String right) throws Exception {
        Optional<String> told = Wait.upTo(Duration.ofSeconds(3), answer::isDone) ? answer.get() : Optional.empty();
        assertThat(told)
                .withFailMessage(
                        "A customer asked about %s and got no answer, though the server replied in time.%n"
                                + "After a reply that is meant for someone else, keep waiting for your own.",
                        item)
                .isPresent();
        assertThat(told)
                .withFailMessage(
                        "A customer asked about %s and was told \"%s\".%nThat is the reply to another question. "
                                + "Each request needs an id of its own, to recognise its reply by.",
                        item, told.orElse(""))
                .contains(right);
    }

    private static Future<Optional<String>> ask(Sandbox lab, Desk desk, String item, Duration timeout) {
        FutureTask<Optional<String>> customer = new FutureTask<>(() -> desk.ask(item, timeout));
        Thread thread = new Thread(customer, "customer");
        thread.setDaemon(true);
        thread.start();
        lab.closeLater(() -> customer.cancel(/* mayInterruptIfRunning= */ true));
        return customer;
    }
}
