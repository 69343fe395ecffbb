package workshop.lab.answer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.MessageProperties;
import java.io.IOException;
import java.util.concurrent.TimeoutException;
import workshop.lab.Sandbox;
import workshop.lab.journal.Message;

/** A text that is longer than a usual buffer or limit. The journal and the verdicts call it by its {@link #NAME}. */
public final class LongText {
    public static final String TEXT = "Two teas, 绿茶. ".repeat(60_000);
    public static final String NAME = "a text of 1 MB";
    private static final int LONGEST_SHOWN = 200;

    private LongText() {}

    /** Sends it with its name as its id, and waits for the confirm. */
    public static void send(Sandbox lab, String exchange, String routingKey)
            throws IOException, InterruptedException, TimeoutException {
        Channel channel = lab.queues().channel();
        var properties = MessageProperties.PERSISTENT_BASIC.builder().messageId(NAME);
        channel.basicPublish(exchange, routingKey, properties.build(), TEXT.getBytes(UTF_8));
        channel.waitForConfirmsOrDie(30_000);
    }

    /** The name for this text, the start and the length for another long one, and a short one as it is. */
    public static String brief(String text) {
        if (text.equals(TEXT)) {
            return NAME;
        }
        return text.length() <= LONGEST_SHOWN
                ? text
                : text.substring(0, 20) + "... (cut or changed, to " + text.length() + " characters)";
    }

    /** The same for a message in the journal, which keeps only the start of a body. */
    public static String brief(Message message) {
        return message.size() > Message.BODY_BYTES_KEPT ? NAME : message.text();
    }
}
