package workshop.view.scene;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import workshop.lab.journal.Message;

/** A step in the making. If it is to be part of a group, nobody will read its words, so none are made. */
final class Draft {
    final String kind;
    final long nanos;
    final boolean detailed;
    final List<Step.Arrow> arrows = new ArrayList<>();
    final List<Step.Reason> reasons = new ArrayList<>();
    final List<String> outcomes = new ArrayList<>();
    long event;
    boolean gone;
    /** A step with no text only changes the picture. */
    String text = "";

    Lives.@Nullable Life life;

    @Nullable
    Message message;

    Draft(String kind, long nanos, boolean detailed) {
        this.kind = kind;
        this.nanos = nanos;
        this.detailed = detailed;
    }

    /** An arrow that starts when all so far have ended. */
    void arrow(String from, String to, String word, boolean lost) {
        arrows.add(new Step.Arrow(from, to, word, nextStage(), lost));
    }

    int nextStage() {
        return arrows.stream().mapToInt(Step.Arrow::stage).max().orElse(-1) + 1;
    }

    /** Only the first few are kept: one purge may drop thousands of messages. */
    void outcome(Supplier<String> sentence) {
        if (detailed && outcomes.size() < 5) {
            outcomes.add(sentence.get());
        }
    }
}
