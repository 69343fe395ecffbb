package workshop.routing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static workshop.lab.journal.Kind.NACK;
import static workshop.lab.journal.Kind.PUBLISH;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.GetResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Sandbox;
import workshop.lab.Trap;
import workshop.lab.Wait;
import workshop.routing.exercise.Dispatch;

@ExerciseCheck
class DispatchCheck {
    private static final String DRONES = "lesson04.drones";
    private static final String UNROUTABLE = "The broker confirms a message that reaches no queue. mandatory sends it "
            + "back, but only a listener hears that.\nAn alternate exchange keeps it only if that exchange exists and "
            + "routes it to a queue.";

    private Sandbox lab;
    private int parcels;

    interface Answer {
        void send(String key, String parcel) throws Exception;
    }

    Answer answer(Channel channel) throws Exception {
        return new Dispatch(channel)::send;
    }

    @Test
    void noParcelVanishes(Sandbox sandbox) throws Exception {
        lab = sandbox;
        Shop.declareQueue(lab.queues().channel(), DRONES, Map.of());
        Answer dispatch = start(lab.channel());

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
        expectKeptOrRefused(dispatch, "pigeon", "2 × crêpe", "Or its text was changed: keep it UTF-8.");
        for (int twice = 0; twice < 2; twice++) {
            expectDelivered(dispatch, "post.us", " 1 × crème brûlée ", Dispatch.POST);
        }

        theBindingsDecide(dispatch);
        aLostConnectionIsReported(dispatch);
        aConfirmThatDoesNotComeIsReported();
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

    /** Also at a second wait: an answer may send a parcel that came back on to the lost and found. */
    private void aConfirmThatDoesNotComeIsReported() throws Exception {
        for (String key : List.of("post.eu", "pigeon")) {
            for (Exception end :
                    List.of(new TimeoutException("timed out"), new InterruptedException("was interrupted"))) {
                for (int nth = 1; nth <= (key.equals("pigeon") ? 2 : 1); nth++) {
                    ConfirmWaits waits = new ConfirmWaits(lab, nth, end);
                    Answer dispatch = start(waits.channel());
                    String parcel = nextParcel();
                    boolean threw = catchThrowable(() -> dispatch.send(key, parcel)) != null;
                    boolean unused = Thread.interrupted(); // the answer may have set that flag again
                    assertThat(waits.oneHadNoLimit())
                            .withFailMessage(
                                    "send waits for the confirm of %s with no time limit.%n"
                                            + "If none comes, it hangs for ever. Give the wait a timeout.",
                                    parcel)
                            .isFalse();
                    assertThat(threw || !waits.lastWasBrokenOff())
                            .withFailMessage(
                                    "The wait for the confirm of %s %s, and send returned.%n"
                                            + "The parcel may be lost, so throw.",
                                    parcel, end.getMessage())
                            .isTrue();
                }
            }
        }
    }

    private void aRefusalIsReported() throws Exception {
        lab.queues().policy("full", ".*", Map.of("max-length", 1, "overflow", "reject-publish"));
        Channel filler = lab.queues().channel();
        for (String key : List.of("post.eu", "pigeon")) {
            Answer dispatch = start(lab.channel());
            for (String queue : List.of(Dispatch.POST, Dispatch.LOST_AND_FOUND)) {
                Wait.until(queue + " is full", () -> {
                    filler.basicPublish("", queue, null, new byte[0]);
                    return !filler.waitForConfirms(10_000);
                });
            }
            // The client can miss a nack that arrives just as it starts to wait, so this one comes later.
            Thread sender = Thread.currentThread();
            Trap late = lab.network()
                    .before(
                            NACK,
                            () -> Wait.upTo(Duration.ofSeconds(2), () -> sender.getState() != Thread.State.RUNNABLE));
            expectKeptOrRefused(
                    dispatch, key, "The queue was full, and the broker refused it with a nack. Then throw.");
            late.disarm();
        }
    }

    private Answer start(Channel channel) throws Exception {
        AtomicReference<Answer> started = new AtomicReference<>();
        Declarations.run(lab, channel, given -> started.set(answer(given)));
        return started.get();
    }

    private void expectDelivered(Answer dispatch, String key, String parcel, String carrier) throws Exception {
        Throwable thrown = catchThrowable(() -> dispatch.send(key, parcel));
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
        boolean threw = catchThrowable(() -> dispatch.send(key, parcel)) != null;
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
                if (new String(message.getBody(), UTF_8).equals(parcel)) {
                    places.add(queue);
                    assertThat(message.getProps().getDeliveryMode())
                            .withFailMessage("%s is not persistent, so a restart of the broker can lose it.", parcel)
                            .isEqualTo(2);
                    assertThat(message.getProps().getExpiration())
                            .withFailMessage("%s has an expiration, so its queue drops it after a while.", parcel)
                            .isNull();
                }
            }
        }
        return places;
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
