package workshop.lab.journal;

import java.util.Set;

/** What can happen to a server. */
public enum ServerChange {
    STARTED("starts"),
    READY("is up"),
    KILLED("is killed"),
    SHUT_DOWN("shuts down"),
    FROZEN("freezes"),
    THAWED("thaws"),
    ALARM_RAISED("raises a memory alarm"),
    ALARM_CLEARED("clears its memory alarm"),
    PARTITIONED("is cut off from the other nodes"),
    REJOINED("reaches the other nodes again");

    final String words;

    ServerChange(String words) {
        this.words = words;
    }

    public boolean isRepair() {
        return Set.of(STARTED, READY, THAWED, ALARM_CLEARED, REJOINED).contains(this);
    }
}
