package workshop.cli;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.Progress;
import workshop.cli.course.Saves;
import workshop.cli.judge.Judge;
import workshop.cli.judge.Verdict;
import workshop.lab.server.Os;

@Command(name = "watch", description = "Check an exercise each time you save it, and move on when it is solved.")
final class Watch implements Callable<Integer> {
    @Parameters(
            arity = "0..1",
            paramLabel = "START",
            description = "A lesson or exercise. Default: the first unsolved one.")
    List<String> names = new ArrayList<>();

    @Mixin
    Seed seed = new Seed();

    @Override
    public Integer call() throws InterruptedException {
        Course course = Course.find();
        List<Exercise> named = course.exercises(names);
        Exercise first = new Progress(course).next(named).orElse(named.get(0));
        new Loop(course, new Judge(course, seed.value(), List.of()), first).run();
        return 0;
    }

    /** Keys and saves are read on one thread and checks run on another, so a check that hangs holds up neither. */
    private static final class Loop {
        private final ExecutorService worker = Executors.newSingleThreadExecutor();
        private final Course course;
        private final List<Exercise> all;
        private final Judge judge;
        private final Progress progress;
        private final Display display;
        private volatile Exercise current;
        private Future<?> job = CompletableFuture.completedFuture(null);

        Loop(Course course, Judge judge, Exercise first) {
            this.course = course;
            all = course.exercises();
            this.judge = judge;
            progress = new Progress(course);
            display = new Display(course);
            current = first;
        }

        void run() throws InterruptedException {
            BlockingQueue<Character> keys = new LinkedBlockingQueue<>();
            Terminal.onKey(keys::add);
            Saves saves = new Saves(course.lessons());
            Terminal.progress("Starting " + current.servers());
            Exercise first = current;
            start(() -> checkFrom(first));
            while (true) {
                Character key = keys.poll(15, MILLISECONDS);
                switch (key == null ? ' ' : key) {
                    case 'q' -> {
                        return;
                    }
                    case 'h' -> display.nextHint(current);
                    case 'l' -> start(this::list);
                    default -> {}
                }
                if (job.isDone() || judge.isStuck()) {
                    List<Exercise> concerned = saves.next();
                    if (!concerned.isEmpty()) {
                        judge.stopIfStuck();
                        start(() -> checkFrom(choose(concerned)));
                    }
                }
            }
        }

        private interface Job {
            void run() throws InterruptedException;
        }

        private void start(Job work) {
            job = worker.submit(() -> {
                try {
                    work.run();
                    System.out.println(display.tally()
                            + Terminal.faint(" Save a file to check it. Keys: h hint, l list, q quit."));
                    judge.prepareFor(current);
                } catch (RuntimeException e) {
                    System.err.println(e.getMessage());
                }
                return null;
            });
        }

        private void list() throws InterruptedException {
            judge.checkChanged(all, Terminal::progress);
            display.list();
        }

        /** One save can concern several exercises. The one that the learner is working on comes first. */
        private Exercise choose(List<Exercise> concerned) {
            return concerned.contains(current)
                    ? current
                    : progress.next(concerned).orElse(concerned.get(0));
        }

        /** Checks an exercise, and then the next unsolved ones until one fails. */
        private void checkFrom(Exercise first) throws InterruptedException {
            Set<Exercise> checked = new HashSet<>();
            for (Optional<Exercise> next = Optional.of(first); next.isPresent(); next = nextOpen()) {
                current = next.get();
                if (!checked.add(current)) {
                    return; // it passed, but is open again: a newer save is waiting, or verdicts cannot be stored
                }
                System.out.println(Terminal.faint("\nChecking " + current.id() + " ..."));
                Verdict verdict = judge.check(current);
                display.verdict(current, verdict, "press h for a hint");
                if (!verdict.isSolved()) {
                    return;
                }
                if (current.laterStages().isEmpty()) {
                    display.scoreCard(current, judge);
                }
            }
            System.out.println(Terminal.green("That was the last one. Now try " + Os.LAUNCHER + " chaos."));
        }

        private Optional<Exercise> nextOpen() {
            int place = all.indexOf(current);
            List<Exercise> onwards = Stream.concat(
                            all.stream().skip(place + 1L), all.stream().limit(place))
                    .toList();
            return progress.next(onwards);
        }
    }
}
