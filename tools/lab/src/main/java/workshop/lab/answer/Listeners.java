package workshop.lab.answer;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.impl.ChannelN;
import java.lang.reflect.Field;
import java.util.Collection;
import java.util.List;
import workshop.lab.Require;

/** Finds a sender that adds a listener to its channel for each message, and never removes it. */
public final class Listeners {
    private Listeners() {}

    /** For a channel without recovery, on which that many calls, or more, have ended. */
    public static void requireNoPile(Channel channel, int calls) throws ReflectiveOperationException {
        for (String kind : List.of("return", "confirm")) {
            Field listeners = ChannelN.class.getDeclaredField(kind + "Listeners"); // the client has no getter
            listeners.setAccessible(true);
            int count = ((Collection<?>) listeners.get(channel)).size();
            Require.refuse(
                    count >= calls,
                    "The calls have left %d %s listeners on the channel. They fill the memory, and each one runs every time.%n"
                            + "Add a listener once, or remove it at the end of the call.",
                    count,
                    kind);
        }
    }
}
