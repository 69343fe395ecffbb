package workshop.audit.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import workshop.audit.report.Outcome.Status;
import workshop.audit.stage.CouldNotTell;

/** All that an audit has found out so far. */
public final class Report {
    static final int NO_FINDING = 0;
    static final int FINDING = 1;
    static final int COULD_NOT_TELL = 2;

    final List<Trial> trials = new ArrayList<>();
    final List<Advice> advice = new ArrayList<>();
    private final Set<Rule> allowed;
    private final Replays replays;
    private @Nullable CouldNotTell obstacle;

    public Report(Set<Rule> allowed, Replays replays) {
        this.replays = replays;
        this.allowed = allowed;
    }

    public Replays replays() {
        return replays;
    }

    public void add(Trial trial) {
        trials.add(trial);
    }

    public void add(List<Advice> habits) {
        advice.addAll(habits);
    }

    /** The audit is not whole. Findings that it has made still count. */
    public void couldNotTell(CouldNotTell why) {
        obstacle = why;
    }

    public boolean isAllowed(Finding finding) {
        return allowed.contains(finding.rule());
    }

    public long count(Status status) {
        return trials.stream()
                .filter(trial -> trial.outcome().status() == status)
                .count();
    }

    public int exitStatus() {
        if (!findings().keySet().stream().allMatch(allowed::contains)) {
            return FINDING;
        }
        return obstacle == null ? NO_FINDING : COULD_NOT_TELL;
    }

    Optional<CouldNotTell> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    /** For each rule, the first finding. */
    Map<Rule, Finding> findings() {
        Map<Rule, Finding> first = new TreeMap<>();
        for (Trial trial : trials) {
            Finding finding = trial.outcome().finding();
            if (finding != null) {
                first.putIfAbsent(finding.rule(), finding);
            }
        }
        return first;
    }

    Trial trialOf(Finding finding) {
        return trials.stream()
                .filter(trial -> finding.equals(trial.outcome().finding()))
                .findFirst()
                .orElseThrow();
    }
}
