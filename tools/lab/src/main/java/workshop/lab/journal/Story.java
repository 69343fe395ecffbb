package workshop.lab.journal;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The few events that explain a failure. */
public final class Story {
    /** Stands between a failure's cause and its story. */
    public static final String HEADING = "What happened:";

    private static final int LONGEST = 11;
    private static final int LAST_EVENTS = 6;
    private static final Set<Kind> ROUTINE =
            EnumSet.of(Kind.CONNECT, Kind.OPEN_CHANNEL, Kind.GET, Kind.UNDECODED, Kind.CLOSE_CHANNEL, Kind.CLOSE);

    private Story() {}

    /** The story of the first message that the failure names by its id or text. If it names none, the last events. */
    public static List<String> behind(String failure, List<Event> events) {
        return lines(eventsBehind(failure, events));
    }

    /** The same events, with none left out. */
    public static List<Event> eventsBehind(String failure, List<Event> events) {
        return firstNamed(failure, events).map(name -> eventsOf(name, events)).orElseGet(() -> {
            List<Event> notable = events.stream()
                    .filter(event -> !ROUTINE.contains(event.kind()) || isTrouble(event))
                    .toList();
            return notable.subList(Math.max(0, notable.size() - LAST_EVENTS), notable.size());
        });
    }

    /** What happened to the message with that id or text, and the faults and errors from then on. */
    public static List<String> of(String message, List<Event> events) {
        return lines(eventsOf(message, events));
    }

    private static List<Event> eventsOf(String message, List<Event> events) {
        return events.stream()
                .dropWhile(event -> !concerns(event, message))
                .filter(event -> concerns(event, message) || isTrouble(event))
                .toList();
    }

    /** A JSON body that has the name as a value belongs to the story too, as an order's receipt does. */
    private static boolean concerns(Event event, String name) {
        Message message = event.message();
        return event.isAbout(name) || (message != null && message.text().contains('"' + name + '"'));
    }

    private static boolean isTrouble(Event event) {
        return switch (event.kind()) {
            case FAULT, BLOCKED -> true;
            case NOTE -> event.subject.isEmpty();
            case CANCEL, CLOSE_CHANNEL, CLOSE -> event.method() != null && !event.isFromClient();
            default -> false;
        };
    }

    private static Optional<String> firstNamed(String failure, List<Event> events) {
        return events.stream()
                .flatMap(Story::names)
                .distinct()
                .filter(name -> name.length() > 1 && failure.contains(name) && placeIn(failure, name) >= 0)
                .min(Comparator.<String>comparingInt(name -> placeIn(failure, name))
                        .thenComparing(name -> -name.length()));
    }

    private static Stream<String> names(Event event) {
        Message message = event.message();
        return message == null ? Stream.of(event.subject) : Stream.of(message.name(), message.text());
    }

    /** As a whole word, so that "task 1" is not found in "task 12". */
    private static int placeIn(String failure, String name) {
        Matcher word = Pattern.compile("(?<![\\w-])" + Pattern.quote(name) + "(?![\\w-])")
                .matcher(failure);
        return word.find() ? word.start() : -1;
    }

    private static List<String> lines(List<Event> events) {
        List<String> lines =
                new ArrayList<>(events.stream().map(Event::toString).toList());
        if (lines.size() > LONGEST) {
            List<String> middle = lines.subList(LONGEST / 2, lines.size() - LONGEST / 2);
            String gap = "... " + middle.size() + " more events ...";
            middle.clear();
            middle.add(gap);
        }
        return lines;
    }
}
