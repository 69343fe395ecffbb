package workshop.deadletter.parking;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import org.jspecify.annotations.Nullable;
import workshop.common.Problem;

/** The arguments of {@link Parked}. */
record Request(String queue, boolean replay, @Nullable String id) {
    static final String DEFAULT_QUEUE = "lesson06.parked";
    static final String USAGE = "The arguments are [QUEUE] [replay [ID]]";

    static Request parse(String... args) {
        List<String> words = List.of(args);
        boolean namesQueue = !words.isEmpty() && !words.get(0).equals("replay");
        String queue = namesQueue ? words.get(0) : DEFAULT_QUEUE;
        List<String> rest = words.subList(namesQueue ? 1 : 0, words.size());
        if (queue.isEmpty() || queue.getBytes(UTF_8).length > 255) {
            throw new Problem("A queue's name has 1 to 255 bytes.", "check the name. " + USAGE);
        }
        if (!rest.isEmpty() && (!rest.get(0).equals("replay") || rest.size() > 2)) {
            throw new Problem(
                    "Unknown arguments: " + String.join(" ", args), "put an id with spaces in quotes. " + USAGE);
        }
        return new Request(queue, !rest.isEmpty(), rest.size() == 2 ? rest.get(1) : null);
    }
}
