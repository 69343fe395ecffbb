package workshop.chaos;

import java.util.LinkedHashMap;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;
import workshop.lab.Ledger;

/** What a chaos run found. */
record Result(Ledger ledger, Timeline timeline) {
    String json() {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("orders", ledger.sentCount());
        fields.put("faults", timeline.marks().size());
        fields.put("lost", ledger.lost().size());
        fields.put("appliedTwice", ledger.duplicated().size());
        fields.put("longestStallMs", timeline.longestStallMillis());
        return JsonMapper.shared().writeValueAsString(fields);
    }

    String text() {
        return "\n" + timeline.draw() + "\n" + timeline.marks().size() + " faults. Longest stall: "
                + timeline.longestStallMillis() + " ms.\n" + (ledger.isExact() ? "✓ " : "✗ ") + ledger.report();
    }
}
