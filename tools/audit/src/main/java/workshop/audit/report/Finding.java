package workshop.audit.report;

import java.util.List;

/**
 * Harm that was shown.
 *
 * @param message the id or the text of the message that was harmed
 * @param harm the rest of a sentence that starts with that message
 */
public record Finding(Rule rule, String message, String harm, List<String> events) {
    private static final int LONGEST_NAME = 60;

    public String summary() {
        return '"' + (message.length() > LONGEST_NAME ? message.substring(0, LONGEST_NAME) + "..." : message) + "\" "
                + harm;
    }
}
