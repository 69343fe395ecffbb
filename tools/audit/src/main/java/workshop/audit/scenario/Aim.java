package workshop.audit.scenario;

import java.util.Locale;

/** Which of a run's messages a fault is aimed at. */
public enum Aim {
    FIRST,
    MIDDLE,
    LAST;

    /** Counting from 1. */
    public int among(int messages) {
        return switch (this) {
            case FIRST -> 1;
            case MIDDLE -> messages / 2 + 1;
            case LAST -> messages;
        };
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
