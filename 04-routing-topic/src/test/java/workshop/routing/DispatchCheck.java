package workshop.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.Require.refuse;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.lab.answer.Clock;
import workshop.lab.answer.Lasting;
import workshop.lab.answer.LateConfirm;
import workshop.lab.answer.LateConfirm.End;
import workshop.lab.answer.Listeners;
import workshop.lab.answer.LongText;
import workshop.lab.answer.Program;
import workshop.routing.exercise.Dispatch;

@ExerciseCheck
class DispatchCheck {
    private static final String DRONES = "lesson04.drones";
    private static final String UNROUTABLE = "The broker confirms a message that reaches no queue. mandatory sends it "
            + "back, but only a listener hears that.\nAn alternate exchange keeps it only if that exchange exists and "
            + "routes it to a queue.";

    private Sandbox lab;
    private int parcels;
    private Program program;

    interface Answer {
        void send(String key, String parcel) throws Exception;
    }

    Class<?> answer() {
        return Dispatch.class;
    }

    @Test
    void noParcelVanishes(Sandbox sandbox) throws Exception {
        lab = sandbox;
        program = new Program(answer(), new Clock(), Sender.class);
        Shop.declareQueue(lab.queues().channel(), DRONES, Map.of());
        Channel channel = lab.channel();
        Answer dispatch = start(channel);
        expectDelivered(dispatch, "post.eu", nextParcel(), Dispatch.POST);
        for (String key :
                List.of("drone.eu", "drone.eu", "pigeon", "post", "post.eu.fast", "postal.eu", "Post.eu", "")) {
            List<String> places = expectKeptOrRefused(dispatch, key, UNROUTABLE);
            assertThat(places.isEmpty() || places.equals(List.of(Dispatch.LOST_AND_FOUND)))
                    .withFailMessage(
                            "No carrier takes the key \"%s\", and parcel %d went to %s.%nIt belongs in the lost and found, once.",
                            key, parcels, places)
                    .isTrue();
        }
        for (String parcel : List.of(" 2 × Crêpe\n", " 2 × Crêpe\n", "", LongText.NAME)) {
            expectKeptOrRefused(dispatch, "pigeon", parcel, "Or its text was changed: keep it whole, and UTF-8.");
            expectDelivered(dispatch, "post.us", parcel, Dispatch.POST);
        }
        Listeners.requireNoPile(channel, parcels);
        theBindingsDecide(dispatch);
        aLostConnectionIsReported(dispatch);

        aConfirmThatDoesNotComeIsReported();
        oneOfTwoCarriersRefuses();
        aRefusalIsReported();
    }

    /** Carriers come and go while the program runs. */
    private void theBindingsDecide(Answer dispatch) throws Exception {
        Channel sales = lab.queues().channel();
        sales.queueBind(DRONES, Dispatch.EXCHANGE, "drone.*");
        lab.journal().fault("sales binds " + DRONES + " with the key drone.*, and unbinds the post");
        sales.queueUnbind(Dispatch.POST, Dispatch.EXCHANGE, "post.*");

        expectDelivered(dispatch, "drone.eu", nextParcel(), DRONES);
        expectKeptOrRefused(dispatch, "post.eu", "The post's binding was gone. Only the broker knows who takes a key.");
    }

    /** At each of its publishes: an answer may send a parcel that came back on to the lost and found. */
    private void aLostConnectionIsReported(Answer dispatch) throws Exception {
        int before = lab.journal().count(PUBLISH);
        expectKeptOrRefused(dispatch, "pigeon", UNROUTABLE);
        int publishes = lab.journal().count(PUBLISH) - before;
        for (int nth = 1; nth <= publishes; nth++) {
            Answer restarted = start(lab.channel());
            Trap cut = lab.network().before(PUBLISH.number(nth), lab.network().link()::cut);
            expectKeptOrRefused(
                    restarted,
                    "pigeon",
                    "The connection broke. Wait for the confirm of each publish, and throw without one.");
            cut.disarm();
        }
    }

    /** Also at a second publish: an answer may send a parcel that came back on to the lost and found. */
    private void aConfirmThatDoesNotComeIsReported() throws Exception {
        for (End end : End.values()) {
            for (String key : List.of("post.eu", "pigeon")) {
                for (int nth = 1; nth <= (key.equals("pigeon") ? 2 : 1); nth++) {
                    Answer restarted = start(lab.channel());
                    String parcel = nextParcel();
                    LateConfirm late = new LateConfirm(lab, lab.network(), program.clock(), PUBLISH.number(nth));
                    refuse(
                            late.isOverlooked(end, () -> restarted.send(key, parcel)),
                            "The wait for the confirm of %s %s, and send returned.%nThe parcel may be lost, so throw.",
                            parcel,
                            end == End.TIMEOUT ? "timed out" : "was interrupted");
                    refuse(
                            key.equals("post.eu")
                                    && lab.journal().events(PUBLISH.of(parcel)).size() > 1,
                            "The confirm of %s was late, and send published it again. The post has it twice.%nThrow instead.",
                            parcel);
                    refuse(
                            end == End.TIMEOUT && late.hadNoLimit(),
                            "send waits for the confirm of %s with no time limit.%n"
                                    + "If none comes, it hangs for ever. Give the wait a timeout.",
                            parcel);
                }
            }
        }
    }

    private void oneOfTwoCarriersRefuses() throws Exception {
        Answer dispatch = start(lab.channel());
        lab.queues().channel().queueBind(DRONES, Dispatch.EXCHANGE, "post.island");
        String parcel = nextParcel();
        Trap late = fill(Dispatch.POST, List.of(Dispatch.POST));
        boolean threw = catchThrowable(() -> dispatch.send("post.island", parcel)) != null;
        late.disarm();
        List<String> places = placesOf(parcel);
        refuse(
                !threw,
                "The post's queue was full, and the broker refused it with a nack. Yet send returned for %s.",
                parcel);
        refuse(
                Collections.frequency(places, DRONES) > 1,
                "One of two carriers refused %s, and send published it again. Now the other has it twice.%nThrow after a refusal.",
                parcel);
    }

    private void aRefusalIsReported() throws Exception {
        for (String key : List.of("post.eu", "pigeon")) {
            Answer dispatch = start(lab.channel());
            Trap late = fill(".*", List.of(Dispatch.POST, Dispatch.LOST_AND_FOUND));
            expectKeptOrRefused(
                    dispatch, key, "The queue was full, and the broker refused it with a nack. Then throw.");
            late.disarm();
        }
    }

    /** The client can miss a nack that arrives just as it starts to wait, so the returned trap makes the next one late. */
    private Trap fill(String pattern, List<String> queues) throws Exception {
        lab.queues().policy("full", pattern, Map.of("max-length", 1, "overflow", "reject-publish"));
        Channel filler = lab.queues().channel();
        for (String queue : queues) {
            Wait.until(queue + " is full", () -> {
                filler.basicPublish("", queue, null, new byte[0]);
                return !filler.waitForConfirms(10_000);
            });
        }
        Thread sender = Thread.currentThread();
        return lab.network()
                .before(NACK, () -> Wait.upTo(Duration.ofSeconds(2), () -> sender.getState() != Thread.State.RUNNABLE));
    }

    private Answer start(Channel channel) throws Exception {
        AtomicReference<Answer> started = new AtomicReference<>();
        Declarations.run(
                lab, channel, given -> started.set(program.another(given).behind(Answer.class)));
        return started.get();
    }

    private void expectDelivered(Answer dispatch, String key, String parcel, String carrier) throws Exception {
        Throwable thrown = catchThrowable(() -> dispatch.send(key, textOf(parcel)));
        assertThat(thrown)
                .withFailMessage(
                        "send threw for %s, though %s takes the key %s.%n%s", parcel, carrier, key, why(thrown))
                .isNull();
        List<String> places = placesOf(parcel);
        assertThat(places)
                .withFailMessage(
                        "When send returned, %s was in %s.%nWith the key %s it belongs in %s, once, as UTF-8, and nowhere else.",
                        parcel, places.isEmpty() ? "no queue" : String.join(" and ", places), key, carrier)
                .containsExactly(carrier);
    }

    /** Returns the queues that it is in. */
    private List<String> expectKeptOrRefused(Answer dispatch, String key, String ifLost) throws Exception {
        return expectKeptOrRefused(dispatch, key, nextParcel(), ifLost);
    }

    private List<String> expectKeptOrRefused(Answer dispatch, String key, String parcel, String ifLost)
            throws Exception {
        boolean threw = catchThrowable(() -> dispatch.send(key, textOf(parcel))) != null;
        List<String> places = placesOf(parcel);
        assertThat(threw || !places.isEmpty())
                .withFailMessage("Lost: %s (%s). send returned, and it is in no queue.%n%s", parcel, key, ifLost)
                .isTrue();
        return places;
    }

    /** Empties the queues, and names each that held the parcel, once for each copy. */
    private List<String> placesOf(String parcel) throws Exception {
        List<String> places = new ArrayList<>();
        for (String queue : List.of(Dispatch.POST, DRONES, Dispatch.LOST_AND_FOUND)) {
            for (GetResponse message : lab.queues().drain(queue)) {
                if (new String(message.getBody(), UTF_8).equals(textOf(parcel))) {
                    places.add(queue);
                    Lasting.requireOfMessage(parcel, message.getProps());
                }
            }
        }
        return places;
    }

    private static String textOf(String parcel) {
        return parcel.equals(LongText.NAME) ? LongText.TEXT : parcel;
    }

    private String nextParcel() {
        return "parcel " + ++parcels;
    }

    private static String why(@Nullable Throwable thrown) {
        return String.valueOf(thrown).contains("ReturnListener")
                ? "The return listener threw, which closes the channel. It runs on the client's own thread,"
                        + " so let it set a flag, and throw from send."
                : thrown
                        + "\nLet the broker route each key. If a flag says that a parcel came back, clear it for the next.";
    }
}
