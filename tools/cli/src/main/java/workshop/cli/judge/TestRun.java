package workshop.cli.judge;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.platform.engine.CancellationToken;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.reporting.ReportEntry;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import workshop.cli.judge.Verdict.Kind;
import workshop.lab.Lab;
import workshop.lab.Sandbox;
import workshop.lab.server.LabException;

/** Runs a test class in this JVM up to its first failure, and turns the result into a verdict. */
public final class TestRun implements TestExecutionListener {
    private final CancellationToken remainingTests = CancellationToken.create();
    private final List<String> reported = new CopyOnWriteArrayList<>();
    private Verdict verdict = new Verdict(Kind.COULD_NOT_RUN, "No test ran.");

    private TestRun() {}

    public static Verdict of(Compiled tests) throws IOException, ClassNotFoundException {
        TestRun run = new TestRun();
        LauncherFactory.create()
                .execute(LauncherDiscoveryRequestBuilder.request()
                        .selectors(selectClass(tests.load()))
                        .forExecution()
                        .listeners(run)
                        .cancellationToken(run.remainingTests)
                        .build());
        return run.verdict;
    }

    /** What a test reports is the message of a pass. */
    @Override
    public void reportingEntryPublished(TestIdentifier test, ReportEntry entry) {
        reported.addAll(entry.getKeyValuePairs().values());
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        if (remainingTests.isCancellationRequested()) {
            return;
        }
        if (result.getThrowable().isPresent()) {
            verdict = explain(result.getThrowable().get());
            remainingTests.cancel();
        } else if (test.isTest()) {
            verdict = new Verdict(Kind.SOLVED, String.join("\n", reported));
        }
    }

    private static boolean isPreparingServers(StackTraceElement frame) {
        return frame.getClassName().equals(Lab.class.getName())
                || (frame.getClassName().equals(Sandbox.class.getName())
                        && frame.getMethodName().equals("open"));
    }

    private static Verdict explain(Throwable failure) {
        List<Throwable> causes =
                Stream.iterate(failure, Objects::nonNull, Throwable::getCause).toList();
        for (Throwable cause : causes) {
            if (cause instanceof LabException) {
                return new Verdict(Kind.COULD_NOT_RUN, String.valueOf(cause.getMessage()));
            }
        }
        if (Stream.of(failure.getStackTrace()).anyMatch(TestRun::isPreparingServers)) {
            return new Verdict(Kind.COULD_NOT_RUN, "The servers could not be made ready: " + failure);
        }
        if (failure instanceof AssertionError) {
            return new Verdict(Kind.WRONG, String.valueOf(failure.getMessage()).strip());
        }
        String place = causes.stream()
                .flatMap(cause -> Stream.of(cause.getStackTrace()))
                .filter(frame -> frame.getClassName().contains(".exercise."))
                .findFirst()
                .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
                .orElse("");
        boolean hung = failure instanceof TimeoutException
                && String.valueOf(failure.getMessage()).contains("timed out after");
        return new Verdict(
                Kind.CRASHED,
                hung
                        ? "It was still running" + place + " when time ran out. Is there an endless loop or wait?"
                        : "An exception ended it" + place + ":\n" + causes.get(causes.size() - 1));
    }
}
