package workshop.cli;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import workshop.cli.course.Exercise;
import workshop.cli.course.KnownAnswers;
import workshop.cli.course.KnownAnswers.Answer;
import workshop.cli.course.TextFiles;
import workshop.cli.judge.Judge;
import workshop.cli.judge.Verdict;
import workshop.cli.judge.Verdict.Kind;
import workshop.lab.server.Os;

/** What the gate claims of one exercise, and whether each claim holds. */
final class GateReport {
    private final StringBuilder text = new StringBuilder();
    private final Exercise exercise;
    private final Judge judge;
    private final boolean verbose;
    private int passed;
    private int failed;

    private GateReport(Exercise exercise, Judge judge, boolean verbose) {
        this.exercise = exercise;
        this.judge = judge;
        this.verbose = verbose;
    }

    static GateReport of(Exercise exercise, Judge judge, boolean verbose) throws InterruptedException {
        GateReport report = new GateReport(exercise, judge, verbose);
        KnownAnswers known = KnownAnswers.of(exercise);
        report.lookAtFiles(known);
        report.judgeAnswers(known);
        return report;
    }

    String text() {
        return exercise + "\n" + text;
    }

    int passed() {
        return passed;
    }

    int failed() {
        return failed;
    }

    private void lookAtFiles(KnownAnswers known) {
        expect(
                exercise.isUntouched(),
                "the starter is the recorded one",
                "If the change is meant for every learner: " + Os.LAUNCHER + " gate --record " + exercise.id());
        int hints = exercise.hints().size();
        expect(hints == 2 || hints == 3, "has two or three hints", "It has " + hints + ".");
        long rightOnes = exercise.stages().stream()
                .flatMap(stage -> KnownAnswers.of(stage).answers().stream().skip(1))
                .filter(Answer::right)
                .count();
        expect(
                rightOnes > 0 && !known.answers().stream().allMatch(Answer::right),
                "has another right answer, and wrong ones",
                exercise.knownAnswers().toString());
    }

    private void judgeAnswers(KnownAnswers known) throws InterruptedException {
        expectVerdict(
                "the starter fails with: " + known.starterFailsWith(),
                Map.of(exercise.file(), exercise.answer()),
                verdict -> verdict.kind() == Kind.WRONG && verdict.message().contains(known.starterFailsWith()));
        List<Answer> answers = new ArrayList<>(known.answers());
        KnownAnswers.released(exercise)
                .filter(source -> !TextFiles.bareCode(source).equals(TextFiles.bareCode(exercise.solution())))
                .ifPresent(source -> answers.add(
                        Answer.accepted("the solution as first released", Map.of(exercise.file(), source))));
        judge.prepareFor(exercise); // as watch does after a verdict
        for (Answer answer : answers) {
            expectVerdict(
                    answer.name(),
                    answer.files(),
                    answer.right() ? Verdict::isSolved : verdict -> isRefusal(verdict, answer.says()));
        }
    }

    private static boolean isRefusal(Verdict verdict, String words) {
        return (verdict.kind() == Kind.WRONG || verdict.kind() == Kind.CRASHED)
                && verdict.message().contains(words);
    }

    private void expectVerdict(String claim, Map<Path, String> files, Predicate<Verdict> expected)
            throws InterruptedException {
        long start = System.nanoTime();
        Verdict verdict = judge.check(exercise, files);
        String cost = (System.nanoTime() - start) / 1_000_000 + " ms"
                + (judge.needsNewServers() ? "; it left something running, so new servers must boot" : "");
        boolean holds = expected.test(verdict);
        expect(holds, claim + Terminal.faint(" (" + cost + ")"), verdict.kind() + " " + verdict.message());
        if (verbose && holds && !verdict.isSolved()) {
            text.append(verdict.message().indent(6));
        }
    }

    private void expect(boolean holds, String claim, String otherwise) {
        passed += holds ? 1 : 0;
        failed += holds ? 0 : 1;
        text.append(
                holds
                        ? Terminal.green("  ✓ ") + claim + "\n"
                        : Terminal.red("  ✗ ") + claim + "\n" + otherwise.indent(6));
    }
}
