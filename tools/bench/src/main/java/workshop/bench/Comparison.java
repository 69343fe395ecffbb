package workshop.bench;

import java.util.Comparator;
import java.util.List;

/** The ratios that the benchmark reports, each with its target. Above 1, ours is better. */
record Comparison(String name, Arena arena, String alternative, double target) {
    static final String OURS = "ours";
    static final List<Comparison> ALL = List.of(
            new Comparison("publishVsPerfTest", Arena.PUBLISH, "PerfTest", 1.05),
            new Comparison("publishVsBareWindow", Arena.PUBLISH, "bare window", 0.95),
            new Comparison("publishVsBatchAt5ms", Arena.PUBLISH_FAR, "batches of 100", 2),
            new Comparison("publishVsSpring", Arena.PUBLISH, "RabbitTemplate", 1),
            new Comparison("redisVsGetSet", Arena.REDIS, "GET, effect, SET", 6),
            new Comparison("redisVsSpringIntegration", Arena.REDIS, "Spring Integration", 3),
            new Comparison("sqlVsCommitEach", Arena.SQL, "a commit each", 5),
            new Comparison("outboxVsModulith", Arena.OUTBOX, "Spring Modulith", 2),
            new Comparison("inboxVsSpringIntegration", Arena.INBOX, "Spring Integration", 3),
            new Comparison("inboxVsBatchedIntegration", Arena.INBOX, "batched Spring Integration", 1),
            new Comparison("failoverVsDefault", Arena.FAILOVER, "default recovery", 15),
            new Comparison("watchVsMaven", Arena.VERDICT, "Maven", 20),
            new Comparison("tapVsDirect", Arena.TAP, "direct", 0.8));

    /** Comparisons in one arena share a race. */
    enum Arena {
        PUBLISH,
        PUBLISH_FAR,
        REDIS,
        SQL,
        OUTBOX,
        INBOX,
        FAILOVER,
        VERDICT,
        TAP;

        /** These measure a wait in milliseconds. The others measure messages a second. */
        boolean isAWait() {
            return this == FAILOVER || this == VERDICT;
        }
    }

    record Result(Comparison comparison, Spread ours, Spread theirs, Spread ratio) {
        boolean isMet() {
            return ratio.median() >= comparison.target();
        }
    }

    /** On a classic queue the broker's own limit is nearer, so there the target is to be level with PerfTest. */
    Comparison on(Shape shape) {
        boolean level = alternative.equals("PerfTest") && shape.queueType().equals("classic");
        return level ? new Comparison(name, arena, alternative, 1) : this;
    }

    Result in(Race race) {
        // Where the alternative comes in several forms, the one that does best against ours counts.
        return race.contenders().stream()
                .filter(this::isAgainst)
                .map(theirs -> {
                    Spread ratio = arena.isAWait() ? race.ratio(theirs, OURS) : race.ratio(OURS, theirs);
                    Comparison named = new Comparison(name, arena, theirs, target);
                    return new Result(named, race.of(OURS), race.of(theirs), ratio);
                })
                .min(Comparator.comparingDouble(result -> result.ratio().median()))
                .orElseThrow();
    }

    boolean isAgainst(String contender) {
        return contender.startsWith(alternative);
    }
}
