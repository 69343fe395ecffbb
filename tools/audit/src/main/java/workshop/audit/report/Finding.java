package workshop.audit.report;

import java.util.List;
import workshop.audit.stage.Messages;
import workshop.lab.journal.Event;

/**
 * Harm that was shown.
 *
 * @param start the publish or the delivery of the message that was harmed
 * @param harm the rest of a sentence that starts with that message
 */
public record Finding(Rule rule, Event start, String harm, List<String> events) {
    private static final int LONGEST_NAME = 60;

    /** Its id, or else its text. */
    public String message() {
        return Messages.of(start).name();
    }

    public String summary() {
        String message = message();
        return '"' + (message.length() > LONGEST_NAME ? message.substring(0, LONGEST_NAME) + "..." : message) + "\" "
                + harm;
    }
}
