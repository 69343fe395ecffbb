package workshop.routing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.rabbitmq.client.Channel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import workshop.lab.ExerciseCheck;
import workshop.lab.Ledger;
import workshop.lab.Sandbox;
import workshop.routing.exercise.Dispatch;

@ExerciseCheck
class DispatchCheck {
    private static final List<String> KEYS =
            List.of("post.eu", "drone.eu", "post.us", "pigeon", "post.eu.fast", "post.eu");

    interface Answer {
        void send(String key, String parcel) throws Exception;
    }

    Answer answer(Channel channel) throws Exception {
        return new Dispatch(channel)::send;
    }

    @Test
    void noParcelVanishes(Sandbox lab) throws Exception {
        Answer answer = answer(lab.channel());
        Ledger ledger = new Ledger("parcels");
        List<String> forPost = new ArrayList<>();
        for (int i = 0; i < KEYS.size(); i++) {
            String key = KEYS.get(i);
            String parcel = "parcel " + (i + 1) + " (" + key + ")";
            Throwable thrown = catchThrowable(() -> answer.send(key, parcel));
            if (key.matches("post\\.\\w+")) {
                forPost.add(parcel);
                assertThat(thrown)
                        .withFailMessage("send threw for %s, which the post takes.%n%s", parcel, why(thrown))
                        .isNull();
            }
            if (thrown == null) {
                ledger.confirmed(parcel);
            }
        }

        List<String> post = lab.queues().drainTexts(Dispatch.POST);
        List<String> found = lab.queues().drainTexts(Dispatch.LOST_AND_FOUND);
        ledger.applied(post);
        ledger.applied(found);
        assertThat(ledger.lost())
                .withFailMessage(
                        "%s%nThe broker confirms a message that reaches no queue. mandatory sends it back, but only"
                                + " a listener hears that.%nAn alternate exchange keeps it only if that exchange"
                                + " exists and routes it to a queue.",
                        ledger.report())
                .isEmpty();
        assertThat(ledger.duplicated())
                .withFailMessage(
                        "%s%nOnly parcels that no carrier takes belong in the lost and found.", ledger.report())
                .isEmpty();
        assertThat(post)
                .withFailMessage(
                        "The post got %s.%nIt takes the keys \"post.REGION\", all of them and no others.", post)
                .isEqualTo(forPost);
    }

    private static String why(Throwable thrown) {
        return String.valueOf(thrown).contains("ReturnListener")
                ? "The return listener threw, which closes the channel. It runs on the client's own thread,"
                        + " so let it set a flag, and throw from send."
                : thrown + "\nIf a flag says that a parcel came back, clear it for the next one.";
    }
}
