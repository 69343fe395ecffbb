package workshop.bench;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.json.JsonMapper;
import workshop.bench.Comparison.Result;
import workshop.lab.server.LabException;

/** What a run measured, as Markdown tables, as JSON and as a chart. */
final class Report {
    interface Measurement {
        void run() throws Exception;
    }

    final List<Result> results = new ArrayList<>();
    final Map<String, Spread> figures = new LinkedHashMap<>();
    final Map<String, String> failures = new LinkedHashMap<>();
    private final Shape shape;

    Report(Shape shape) {
        this.shape = shape;
    }

    /** Notes a failure under that name, so that it costs no other benchmark its result. */
    void attempt(String name, Measurement measurement) {
        try {
            measurement.run();
        } catch (Exception | AssertionError | LinkageError e) {
            failures.put(name, reason(e));
        }
    }

    static String reason(Throwable failure) {
        boolean inWords = failure instanceof IllegalStateException || failure instanceof LabException;
        return inWords && failure.getMessage() != null ? failure.getMessage() : failure.toString();
    }

    String text() {
        String ratios =
                "| Name (" + shape + ") | Ours | Alternative | Ratio | Target |\n| --- | --- | --- | --- | --- |\n"
                        + results.stream().map(Report::row).collect(joining());
        String others = "| Figure | Median (range) |\n| --- | --- |\n"
                + figures.entrySet().stream()
                        .map(figure -> "| " + figure.getKey() + " | " + figure.getValue() + " |\n")
                        .collect(joining());
        String failed = failures.entrySet().stream()
                .map(failure -> failure.getKey() + " failed. " + failure.getValue() + "\n")
                .collect(joining());
        return ((results.isEmpty() ? "" : ratios + "\n") + (figures.isEmpty() ? "" : others + "\n") + failed).strip();
    }

    String json() {
        Map<String, Double> ratios = new LinkedHashMap<>();
        Map<String, Object> details = new LinkedHashMap<>(figures);
        for (Result result : results) {
            ratios.put(
                    result.comparison().name(),
                    Double.valueOf(Spread.show(result.ratio().median())));
            details.put(
                    result.comparison().name(),
                    Map.of("ours", result.ours(), "alternative", result.theirs(), "ratio", result.ratio()));
        }
        return JsonMapper.shared()
                .writeValueAsString(
                        Map.of("ratios", ratios, "details", details, "failures", failures, "shape", shape.toString()));
    }

    /** A bar for each ratio on a logarithmic axis, with its range and its target. */
    String svg() {
        int bottom = 50 + 30 * results.size();
        StringBuilder svg = new StringBuilder(String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" width="780" height="%d" font-family="sans-serif" font-size="13">
                <rect width="100%%" height="100%%" fill="white"/>
                <text x="10" y="24">Times better than the alternative (%s). Line: range. Orange mark: target.</text>
                """, bottom + 30, shape));
        for (double tick : new double[] {0.5, 1, 2, 5, 10, 20, 50}) {
            svg.append(String.format(
                    Locale.ROOT,
                    "<path d=\"M%.0f 40V%d\" stroke=\"%s\"/><text x=\"%1$.0f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                    x(tick),
                    bottom,
                    tick == 1 ? "#333" : "#ddd",
                    bottom + 18,
                    Spread.show(tick)));
        }
        for (int i = 0; i < results.size(); i++) {
            Result result = results.get(i);
            Spread ratio = result.ratio();
            svg.append(String.format(
                    Locale.ROOT,
                    """
                    <g transform="translate(0 %d)"><text x="200" y="5" text-anchor="end">%s</text>\
                    <path d="M%.0f 0H%.0f" stroke="#6fa8dc" stroke-width="16"/><path d="M%.0f 0H%.0f" stroke="#123"/>\
                    <path d="M%.0f -11v22" stroke="#e06000" stroke-width="3"/><text x="%.0f" y="5">%s</text></g>
                    """,
                    60 + 30 * i,
                    result.comparison().name(),
                    x(1),
                    x(ratio.median()),
                    x(ratio.min()),
                    x(ratio.max()),
                    x(result.comparison().target()),
                    x(Math.max(ratio.max(), result.comparison().target())) + 8,
                    Spread.show(ratio.median())));
        }
        return svg + "</svg>\n";
    }

    private static String row(Result result) {
        Comparison comparison = result.comparison();
        String unit = comparison.arena().isAWait() ? " ms" : " msg/s";
        return "| `" + comparison.name() + "` | " + result.ours() + unit + " | " + result.theirs() + unit + " ("
                + comparison.alternative() + ") | "
                + result.ratio() + " | " + Spread.show(comparison.target()) + (result.isMet() ? "" : ", missed")
                + " |\n";
    }

    private static double x(double ratio) {
        return 290 + 230 * Math.log10(ratio);
    }
}
