package workshop.audit.report;

import java.util.List;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The verdict for a script. It is plain ASCII, so it survives any locale. */
public final class JsonReport {
    private static final List<String> VERDICTS = List.of("no finding", "finding", "could not tell");

    private JsonReport() {}

    public static String of(Report report) {
        JsonMapper json =
                JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
        ObjectNode root = json.createObjectNode()
                .put("verdict", VERDICTS.get(report.exitStatus()))
                .put("exitStatus", report.exitStatus());
        report.obstacle().ifPresent(obstacle -> {
            root.put("reason", Printable.line(String.valueOf(obstacle.getMessage())));
            addLines(root.putArray("output"), obstacle.output());
        });
        ArrayNode findings = root.putArray("findings");
        for (Finding finding : report.findings().values()) {
            Trial trial = report.trialOf(finding);
            ObjectNode entry = findings.addObject()
                    .put("rule", finding.rule().toString())
                    .put("allowed", report.isAllowed(finding))
                    .put("fault", trial.fault())
                    .put("aim", trial.aim())
                    .put("message", Printable.line(finding.message()))
                    .put("summary", Printable.line(finding.summary()))
                    .put("fix", finding.rule().fix())
                    .put("lesson", finding.rule().lesson());
            report.replays().of(finding).ifPresent(address -> entry.put("replay", address));
            addLines(entry.putArray("events"), finding.events());
        }
        ArrayNode advice = root.putArray("advice");
        report.advice.forEach(
                habit -> advice.addObject().put("name", habit.toString()).put("text", habit.text()));
        ArrayNode trials = root.putArray("trials");
        report.trials.forEach(trial -> trials.addObject()
                .put("fault", trial.fault())
                .put("aim", trial.aim())
                .put("result", trial.outcome().status().words)
                .put("detail", Printable.line(trial.outcome().detail())));
        return json.writerWithDefaultPrettyPrinter().writeValueAsString(root);
    }

    private static void addLines(ArrayNode array, List<String> lines) {
        lines.forEach(line -> array.add(Printable.line(line)));
    }
}
