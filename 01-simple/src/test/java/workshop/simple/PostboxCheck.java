package workshop.simple;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.GetResponse;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import workshop.lab.Call;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.answer.Lasting;
import workshop.lab.answer.LongText;
import workshop.lab.answer.Program;
import workshop.lab.answer.SlowWork;
import workshop.simple.exercise.Postbox;

@ExerciseCheck
class PostboxCheck {
    private static final HexFormat HEX = HexFormat.of();
    /** In hexadecimal: bytes that are no UTF-8 text, the same again, an empty body, and white space. */
    private static final List<String> BODIES = List.of("ff00c3", "ff00c3", "", "20410d0a");

    private Sandbox lab;

    private Answer postbox;

    interface Answer extends Receiver.Answer {
        void send(Channel channel, String queue, byte[] body) throws Exception;
    }

    Class<?> answer() {
        return Postbox.class;
    }

    /** One test, since each new sandbox would make the verdict slower. */
    @Test
    void sendsAndReceivesWithoutLosingAMessage(Sandbox sandbox) throws Exception {
        lab = sandbox;
        Program program = new Program(answer());
        postbox = program.behind(Answer.class);
        String queue = "lesson01.Box-" + UUID.randomUUID().toString().substring(0, 4);

        sendStoresEachBody(queue);
        receivePassesOnEachBodyAndReportsALostChannel(queue);
        receiveMayStartFirstAndReportsADeletedQueue(queue + ".new");
        new FailingWork(lab, postbox, queue).play();

        SlowWork.requireNoAck(lab, program.clock(), work -> {
            new Receiver(lab).start(postbox, queue + ".slow", body -> work.run());
            lab.queues().publish("", queue + ".slow", List.of(SlowWork.MESSAGE));
        });

        String other = queue + ".other";
        SendFaults faults = new SendFaults(
                lab,
                other,
                program.clock(),
                (factory, text) -> postbox.send(factory.newConnection().createChannel(), other, text.getBytes(UTF_8)));
        faults.theConfirmIsLate();
        faults.theWaitIsInterrupted();
        faults.theConnectionBreaks();
        faults.theQueueIsDeleted();
        faults.allIsWellAgain();
        faults.theQueueHasNoRoom();
        faults.thePauseIsInterrupted();
        expectDeclared(other, "send");

        Receiver last = new Receiver(lab);
        last.start(postbox, queue + ".last", body -> {});
        last.channel().close();
        last.expectOnStop("Other code in the program closed the channel");
    }

    private void sendStoresEachBody(String queue) throws Exception {
        Connection connection = lab.factory().newConnection("the producer");
        for (String body : BODIES) {
            explained(queue, "send", () -> postbox.send(connection.createChannel(), queue, HEX.parseHex(body)));
            assertThat(connection.isOpen())
                    .withFailMessage("send closed the connection, which belongs to its caller.")
                    .isTrue();
        }
        expectDeclared(queue, "send");
        assertThat(lab.journal().count(CONFIRM))
                .withFailMessage("send returned without a confirm. Only that says that the broker has the message.")
                .isGreaterThanOrEqualTo(lab.journal().count(PUBLISH));
        List<GetResponse> stored = lab.queues().drain(queue);
        assertThat(stored.stream()
                        .map(message -> HEX.formatHex(message.getBody()))
                        .toList())
                .withFailMessage(
                        "send was given 4 bodies, and the queue does not hold exactly those, byte for byte.\n"
                                + "Publish each once, unchanged, to the exchange \"\" with the queue's name as the routing key.")
                .isEqualTo(BODIES);
        stored.forEach(message -> Lasting.requireOfMessage("A message", message.getProps()));

        byte[] large = LongText.TEXT.getBytes(UTF_8);
        postbox.send(connection.createChannel(), queue, large);
        assertThat(lab.queues().drain(queue).stream().map(GetResponse::getBody))
                .withFailMessage("send was given a body of 1 MB, and the queue does not hold it whole, as one message.")
                .containsExactly(large);
    }

    private void receivePassesOnEachBodyAndReportsALostChannel(String queue) throws Exception {
        lab.journal().forgetEvents();
        for (String body : BODIES) {
            lab.queues().channel().basicPublish("", queue, null, HEX.parseHex(body));
        }
        lab.queues().channel().waitForConfirmsOrDie(10_000);
        List<String> seen = new CopyOnWriteArrayList<>();
        Receiver first = new Receiver(lab);
        explained(queue, "receive", () -> first.start(postbox, queue, body -> seen.add(HEX.formatHex(body))));

        first.await(() -> lab.journal().count(ACK) >= BODIES.size() && seen.size() >= BODIES.size());
        assertThat(lab.journal().count(ACK) < seen.size())
                .withFailMessage("work has finished a message, and it was never acknowledged. So it will come again.")
                .isFalse();
        assertThat(seen)
                .withFailMessage(
                        "In hexadecimal, the queue had %s, and work got %s.%nGive each body to work once, unchanged and in order.",
                        BODIES, seen)
                .isEqualTo(BODIES);
        LongText.send(lab, "", queue);
        first.await(() -> seen.size() > BODIES.size());
        assertThat(seen.contains(HEX.formatHex(LongText.TEXT.getBytes(UTF_8))))
                .withFailMessage("The queue had a body of 1 MB, and work did not get it whole.")
                .isTrue();
        first.await(
                () -> lab.journal().count(ACK) > BODIES.size() && lab.journal().unacked() == 0);
        first.expectRunning();
        first.channel()
                .basicAck(/* deliveryTag= */ 999, /* multiple= */ false); // the broker closes the channel for this
        first.expectOnStop("The channel closed");

        Receiver second = new Receiver(lab);
        second.start(postbox, queue, body -> {});
        second.cutTheConnection();
        second.expectOnStop("The connection broke");
    }

    private void receiveMayStartFirstAndReportsADeletedQueue(String queue) throws Exception {
        lab.journal().forgetEvents();
        Receiver receiver = new Receiver(lab);
        explained(queue, "receive", () -> receiver.start(postbox, queue, body -> {}));
        expectDeclared(queue, "receive");
        receiver.expectRunning();
        lab.queues().channel().queueDelete(queue);
        receiver.expectOnStop("The queue was deleted");
    }

    /** Words the usual reasons for which an answer throws, and passes on any other. */
    private void explained(String queue, String method, Call.Job job) throws Exception {
        try {
            job.run();
        } catch (UnsupportedOperationException e) {
            throw new AssertionError(e.getMessage() + ".", e);
        } catch (IOException e) {
            if (String.valueOf(e.getCause()).contains("transient_nonexcl_queues")) {
                throw new AssertionError(
                        method + " declared a queue that is not durable, and the broker refused that.", e);
            }
            expectDeclared(queue, method);
            throw e;
        }
    }

    private void expectDeclared(String queue, String method) {
        assertThat(catchThrowable(() -> lab.queues().ready(queue)))
                .withFailMessage(
                        "%s ran first, and there is no queue that another connection can use.%n"
                                + "Each side must declare the queue whose name it is given, and not as exclusive.",
                        method)
                .isNull();
        Map<String, Object> classic = Map.of("x-queue-type", "classic");
        assertThat(catchThrowable(() -> lab.queues().channel().queueDeclare(queue, true, false, false, classic)))
                .withFailMessage(
                        "%s declared the wrong kind of queue.%n"
                                + "It must be classic and durable, with no autoDelete and no limits, or messages can vanish.",
                        method)
                .isNull();
    }
}
