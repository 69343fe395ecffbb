package workshop.audit.report;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import workshop.audit.report.Outcome.Status;

/** The verdict for a person. The trials were shown as they ran. */
public final class TextReport {
    private TextReport() {}

    public static String of(Report report) {
        List<String> lines = new ArrayList<>();
        for (Finding finding : report.findings().values()) {
            Trial trial = report.trialOf(finding);
            lines.add("");
            lines.add((report.isAllowed(finding) ? "ALLOWED " : "FINDING ") + finding.rule() + " (" + trial.fault()
                    + ", " + trial.aim() + " message)");
            lines.add("  " + finding.summary());
            lines.add("  What happened:");
            finding.events().forEach(event -> lines.add("    " + event));
            lines.add("  Fix: " + finding.rule().fix());
            lines.add("  Read: " + finding.rule().lesson());
            report.replays().of(finding).ifPresent(address -> lines.add("  Replay: " + address));
        }
        if (!report.advice.isEmpty()) {
            lines.addAll(List.of("", "Advice:"));
            report.advice.forEach(advice -> lines.add("  " + advice + ": " + advice.text()));
        }
        List<Trial> open = report.trials.stream()
                .filter(trial -> List.of(Status.UNKNOWN, Status.NOT_TRIED)
                        .contains(trial.outcome().status()))
                .toList();
        if (!open.isEmpty()) {
            lines.addAll(List.of("", "Not shown to be safe:"));
            open.forEach(trial -> lines.add(trial.toString()));
        }
        report.obstacle().ifPresent(obstacle -> {
            lines.addAll(List.of("", "Could not tell. " + obstacle.getMessage()));
            if (!obstacle.output().isEmpty()) {
                lines.add("The output:");
                obstacle.output().forEach(line -> lines.add("  " + line));
            }
        });
        if (report.exitStatus() != Report.COULD_NOT_TELL) {
            lines.addAll(List.of("", verdict(report)));
        }
        return lines.stream().map(Printable::line).collect(joining("\n"));
    }

    private static String verdict(Report report) {
        List<String> rules = report.findings().values().stream()
                .filter(finding -> !report.isAllowed(finding))
                .map(finding -> finding.rule().toString())
                .toList();
        if (rules.isEmpty()) {
            return "No finding. Trials passed: " + report.count(Status.PASSED) + ". Could not tell: "
                    + report.count(Status.UNKNOWN) + ".";
        }
        return rules.size() + (rules.size() == 1 ? " finding: " : " findings: ") + String.join(", ", rules)
                + ". If a loss is intended, accept it with --allow " + rules.get(0) + ".";
    }
}
