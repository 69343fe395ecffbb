package workshop.cli;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.Lesson;
import workshop.cli.course.TextFiles;
import workshop.cli.judge.Judge;
import workshop.common.Problem;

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

    @Option(names = "--jobs", paramLabel = "N", description = "How many lessons to judge side by side. Default: 2.")
    int jobs = 2;

    @Mixin
    Seed seed = new Seed();

    @Override
    public Integer call() throws Exception {
        if (jobs < 1) {
            throw new Problem("--jobs is " + jobs + ".", "give it 1 or more");
        }
        Course course = Course.find();
        List<Exercise> exercises = course.exercises(names);
        if (record) {
            exercises.forEach(exercise -> TextFiles.write(exercise.starterFile(), exercise.answer()));
            System.out.println("Recorded " + exercises.size() + " starters.");
            return 0;
        }
        int passed = 0;
        int failed = 0;
        for (FutureTask<GateReport> task : startJudging(course, exercises)) {
            GateReport report = await(task);
            System.out.print(report.text());
            passed += report.passed();
            failed += report.failed();
        }
        System.out.println("gate: " + passed + " passed, " + failed + " failed");
        return failed == 0 ? 0 : 1;
    }

    /** A task for each exercise, lesson by lesson. Each thread has a judge, and so servers, of its own. */
    private List<FutureTask<GateReport>> startJudging(Course course, List<Exercise> exercises) {
        ThreadLocal<Judge> judge = ThreadLocal.withInitial(
                () -> new Judge(course, OptionalLong.of(seed.value().orElse(1)), List.of()));
        Map<Lesson, List<Exercise>> byLesson =
                exercises.stream().collect(groupingBy(Exercise::lesson, LinkedHashMap::new, toList()));
        List<FutureTask<GateReport>> all = new ArrayList<>();
        List<Runnable> lessons = new ArrayList<>();
        for (List<Exercise> ofOneLesson : byLesson.values()) {
            List<FutureTask<GateReport>> tasks = ofOneLesson.stream()
                    .map(exercise -> new FutureTask<>(() -> GateReport.of(exercise, judge.get(), verbose)))
                    .toList();
            all.addAll(tasks);
            lessons.add(() -> {
                Terminal.progress("Judging " + ofOneLesson.get(0).lesson().name());
                tasks.forEach(FutureTask::run);
            });
        }
        if (jobs > 1) {
            Collections.reverse(lessons); // the later lessons take longest, so none of them should start last
        }
        ExecutorService threads = Executors.newFixedThreadPool(jobs);
        lessons.forEach(threads::execute);
        threads.shutdown();
        return all;
    }

    private static GateReport await(FutureTask<GateReport> task) throws Exception {
        try {
            return task.get();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        }
    }
}
