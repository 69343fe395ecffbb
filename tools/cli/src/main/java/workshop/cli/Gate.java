package workshop.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.KnownAnswers;
import workshop.cli.course.KnownAnswers.Answer;
import workshop.cli.course.TextFiles;
import workshop.cli.judge.Judge;
import workshop.cli.judge.Verdict;
import workshop.cli.judge.Verdict.Kind;

@Command(
        name = "gate",
        hidden = true,
        description = "For maintainers: prove that each check fails its starter and judges known answers rightly.")
final class Gate implements Callable<Integer> {
    @Parameters(paramLabel = "WHICH", description = "Lessons or exercises. Default: all.")
    List<String> names = new ArrayList<>();

    @Option(names = "--record", description = "Only copy the exercise files, as they are now, to src/test/starters.")
    boolean record;

    @Option(names = "--verbose", description = "Show each check's message.")
    boolean verbose;

    private int passed;
    private int failed;

    @Override
    public Integer call() throws InterruptedException {
        Course course = Course.find();
        List<Exercise> exercises = course.exercises(names);
        if (record) {
            exercises.forEach(exercise -> TextFiles.write(exercise.starterFile(), exercise.answer()));
            System.out.println("Recorded " + exercises.size() + " starters.");
            return 0;
        }
        Judge judge = new Judge(course);
        for (Exercise exercise : exercises) {
            System.out.println(exercise);
            expect(
                    exercise.isUntouched(),
                    "the starter is the recorded one",
                    "If the change is meant for every learner: ./workshop gate --record " + exercise.id());
            KnownAnswers known = KnownAnswers.of(exercise);
            int hints = exercise.hints().size();
            expect(hints == 2 || hints == 3, "has two or three hints", "It has " + hints + ".");
            long right = known.answers().stream().filter(Answer::right).count();
            expect(
                    right >= 2 && right < known.answers().size(),
                    "has another right answer, and wrong ones",
                    exercise.knownAnswers().toString());

            long start = System.nanoTime();
            Verdict starter = judge.check(exercise, exercise.answer());
            boolean intended = starter.kind() == Kind.WRONG && starter.message().contains(known.starterFailsWith());
            expect(intended, "the starter fails with: " + known.starterFailsWith(), starter, start);
            List<Answer> answers = new ArrayList<>(known.answers());
            KnownAnswers.released(exercise)
                    .ifPresent(source -> answers.add(Answer.accepted("the solution as first released", source)));
            for (Answer answer : answers) {
                start = System.nanoTime();
                Verdict verdict = judge.check(exercise, answer.source());
                boolean refused = (verdict.kind() == Kind.WRONG || verdict.kind() == Kind.CRASHED)
                        && verdict.message().contains(answer.says());
                expect(answer.right() ? verdict.isSolved() : refused, answer.name(), verdict, start);
            }
        }
        System.out.println("gate: " + passed + " passed, " + failed + " failed");
        return failed == 0 ? 0 : 1;
    }

    private void expect(boolean holds, String claim, Verdict verdict, long start) {
        expect(
                holds,
                claim + Terminal.faint(" (" + (System.nanoTime() - start) / 1_000_000 + " ms)"),
                verdict.kind() + " " + verdict.message());
        if (verbose && holds && !verdict.isSolved()) {
            System.out.print(verdict.message().indent(6));
        }
    }

    private void expect(boolean holds, String claim, String otherwise) {
        passed += holds ? 1 : 0;
        failed += holds ? 0 : 1;
        System.out.print(
                holds
                        ? Terminal.green("  ✓ ") + claim + "\n"
                        : Terminal.red("  ✗ ") + claim + "\n" + otherwise.indent(6));
    }
}
