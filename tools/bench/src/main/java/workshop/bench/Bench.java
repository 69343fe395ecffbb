package workshop.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import workshop.bench.Comparison.Arena;

/** The command line of the benchmarks. */
@Command(
        name = "${sys:workshop.launcher:-./workshop} bench",
        description = "Measures the lessons' code beside the alternatives, on private servers.",
        footer = "%nExit status: 0, or 2 if a benchmark failed. The others are reported all the same.",
        sortOptions = false)
public final class Bench implements Callable<Integer> {
    /** The benchmarks that give plain figures, and no ratio. */
    private static final List<String> FIGURES = List.of("verdicts", "latency", "commitToDelivery", "million");

    @Parameters(
            paramLabel = "NAME",
            completionCandidates = Names.class,
            description = "Any of: ${COMPLETION-CANDIDATES}. The start of a name will do. Default: every ratio.")
    List<String> names = new ArrayList<>();

    @Option(names = "--size", paramLabel = "BYTES", description = "Of a message body, from 16 to 65536. Default: 256.")
    int size = 256;

    @Option(names = "--classic", description = "Use a classic queue instead of a quorum queue.")
    boolean classic;

    @Option(names = "--rounds", paramLabel = "N", description = "After the one that warms up. At least 5, the default.")
    int rounds = 5;

    @Option(names = "--json", description = "Print one JSON object.")
    boolean json;

    @Option(names = "--chart", paramLabel = "FILE", description = "Also draw the ratios, as SVG.")
    @Nullable
    Path chart;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    static final class Names implements Iterable<String> {
        static final List<String> ALL = Stream.concat(Comparison.ALL.stream().map(Comparison::name), FIGURES.stream())
                .toList();

        @Override
        public Iterator<String> iterator() {
            return ALL.iterator();
        }
    }

    public static void main(String[] args) {
        System.exit(new CommandLine(new Bench())
                .setExecutionExceptionHandler((e, command, parsed) -> {
                    command.getErr()
                            .println(
                                    e instanceof IllegalArgumentException
                                            ? e.getMessage()
                                            : "The run broke down: " + e);
                    return 2;
                })
                .execute(args));
    }

    @Override
    public Integer call() throws Exception {
        if (size < 16 || size > 65_536 || rounds < 5 || rounds > 100) {
            throw new IllegalArgumentException("--size takes 16 to 65536, and --rounds 5 to 100.");
        }
        if (chart != null && !Files.isDirectory(chart.toAbsolutePath().resolveSibling(""))) {
            throw new IllegalArgumentException("The folder of " + chart + " does not exist.");
        }
        Report report = run(chosen(names), new Shape(size, classic ? "classic" : "quorum", 1), rounds);
        System.out.println(json ? report.json() : report.text());
        if (chart != null) {
            Files.writeString(chart, report.svg());
        }
        return report.failures.isEmpty() ? 0 : 2;
    }

    static List<String> chosen(List<String> typed) {
        List<String> chosen = new ArrayList<>();
        for (String start : typed.isEmpty()
                ? List.<String>of()
                : List.of(String.join(",", typed).split("[,\\s]+", -1))) {
            if (!chosen.addAll(Names.ALL.stream()
                    .filter(name ->
                            name.regionMatches(/* ignoreCase= */ true, 0, start, 0, Math.max(1, start.length())))
                    .toList())) {
                throw new IllegalArgumentException(
                        "There is no benchmark '" + start + "'. There are: " + String.join(", ", Names.ALL));
            }
        }
        return chosen.isEmpty() ? Comparison.ALL.stream().map(Comparison::name).toList() : chosen;
    }

    static Report run(List<String> chosen, Shape shape, int rounds) {
        Report report = new Report(shape);
        for (String name : FIGURES.stream().filter(chosen::contains).toList()) {
            report.attempt(name, () -> report.figures.putAll(figures(name, shape, rounds)));
        }
        List<Comparison> comparisons = Comparison.ALL.stream()
                .filter(each -> chosen.contains(each.name()))
                .toList();
        Map<Arena, Race> races = new HashMap<>();
        for (Comparison comparison : comparisons) {
            report.attempt(comparison.name(), () -> {
                Race race = races.get(comparison.arena());
                if (race == null) {
                    race = race(comparison.arena(), comparisons, shape, rounds);
                    races.put(comparison.arena(), race);
                }
                report.results.add(comparison.on(shape).in(race));
            });
        }
        return report;
    }

    private static Map<String, Spread> figures(String name, Shape shape, int rounds) throws Exception {
        return switch (name) {
            case "latency" -> Latency.measure(shape, rounds);
            case "commitToDelivery" -> Latency.commitToDelivery(shape, rounds);
            case "million" -> Million.measure(shape.scale());
            default -> {
                try (Verdicts verdicts = new Verdicts()) {
                    yield new TreeMap<>(verdicts.overAllExercises());
                }
            }
        };
    }

    private static Race race(Arena arena, List<Comparison> comparisons, Shape shape, int rounds) throws Exception {
        try (Verdicts verdicts = arena == Arena.VERDICT ? new Verdicts() : null) {
            Map<String, Race.Contender> contenders = new TreeMap<>(
                    switch (arena) {
                        case PUBLISH -> Publishing.near(shape);
                        case PUBLISH_FAR -> Publishing.far(shape);
                        case TAP -> Publishing.tapped(shape);
                        case REDIS -> Consuming.intoRedis(shape);
                        case SQL -> Consuming.intoSql(shape);
                        case OUTBOX -> Outboxes.contenders(shape);
                        case INBOX -> Inboxes.contenders(shape);
                        case FAILOVER -> Failover.contenders();
                        case VERDICT -> Objects.requireNonNull(verdicts).contenders();
                    });
            contenders
                    .keySet()
                    .removeIf(name -> !name.equals(Comparison.OURS)
                            && comparisons.stream().noneMatch(each -> each.isAgainst(name)));
            return new Race(contenders, rounds);
        }
    }
}
