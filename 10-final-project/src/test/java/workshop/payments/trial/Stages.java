package workshop.payments.trial;

import static java.util.Collections.nCopies;
import static workshop.payments.shop.Luck.DECLINED;
import static workshop.payments.shop.Luck.EXPIRED;
import static workshop.payments.shop.Luck.GOOD;
import static workshop.payments.shop.Luck.INVALID;
import static workshop.payments.shop.Luck.LOST;
import static workshop.payments.shop.Luck.SILENT;
import static workshop.payments.shop.Luck.SLOW;
import static workshop.payments.trial.Referee.EXTRA_ROUNDS;
import static workshop.payments.trial.Referee.LATEST_ANSWER_MILLIS;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import workshop.lab.Sandbox;
import workshop.lab.answer.Options;
import workshop.lab.server.Os;
import workshop.payments.shop.Customers;
import workshop.payments.shop.Luck;

/** Plays stages one after the other, on the same running service. */
public final class Stages {
    /** Only for a fault of the check itself: {@link Patience} ends each step much sooner. */
    public static final int TIMEOUT_SECONDS = 840;

    private Stages() {}

    /** Judges the learner's service. The earlier stages are played too, unless they have just passed. */
    public static void judge(int stage, Sandbox lab) throws Exception {
        play(Options.earlierStagesPassed() ? stage : 1, stage, Service.ofTheLearner(), seed(), lab);
    }

    public static void play(int first, int last, Service service, long seed, Sandbox lab) throws Exception {
        Trial trial = new Trial(lab, service, seed);
        try {
            trial.referee.stage = first;
            trial.open();
            for (int stage = first; stage <= last; stage++) {
                trial.referee.stage = stage;
                switch (stage) {
                    case 1 -> takeOrders(trial);
                    case 2 -> new Kills(trial).play();
                    case 3 -> park(trial);
                    case 4 -> new Retries(trial).play();
                    case 5 -> chargeOnce(trial);
                    default -> new Storm(trial).play();
                }
            }
        } catch (AssertionError failure) {
            int stage = trial.referee.stage;
            String where = stage == last ? "" : "In the part for stage 10." + stage + ": ";
            throw new AssertionError(where + failure.getMessage() + "\n" + howToRepeat(last, seed), failure);
        }
    }

    private static long seed() {
        return Options.seed().orElseGet(() -> ThreadLocalRandom.current().nextInt(1, 100_000));
    }

    private static void takeOrders(Trial trial) throws InterruptedException {
        trial.placeNew(nCopies(10, GOOD));
        trial.settle();
    }

    private static void park(Trial trial) throws Exception {
        List<Luck> mix = new ArrayList<>(nCopies(Customers.KINDS_OF_FLAW, INVALID));
        mix.addAll(List.of(DECLINED, EXPIRED, GOOD, GOOD));
        Collections.shuffle(mix, trial.random);
        mix.add(GOOD);
        trial.placeNew(mix);
        trial.settle();
        new Refusals(trial).ofAParkedOrder();
    }

    private static void chargeOnce(Trial trial) throws InterruptedException {
        Instance first = trial.newest();
        List<Fate> paidByTheFirst = trial.placeNew(nCopies(8, GOOD)); // so many that two of them look alike
        trial.place(List.of(trial.referee.follow(Customers.inCapitals(paidByTheFirst.get(0).order))));
        trial.settle();

        Instance second = trial.start();
        Fate silent = trial.placeNew(List.of(LOST, SILENT)).get(1);
        trial.awaitReady(second);
        Fate twin = trial.order(SLOW);
        trial.place(List.of(twin, twin));
        trial.settle();
        requireTimeToAnswer(trial, silent);

        first.kill();
        trial.place(paidByTheFirst);
        trial.settle();
    }

    /** A first request that is slow to arrive makes the wait look shorter, so a doubt gets another round. */
    private static void requireTimeToAnswer(Trial trial, Fate silent) throws InterruptedException {
        for (int round = 1;
                silent.waits().stream().findFirst().orElse(Long.MAX_VALUE) < LATEST_ANSWER_MILLIS;
                round++) {
            if (round > EXTRA_ROUNDS * Patience.overload()) {
                throw new AssertionError(
                        silent.withBooks(silent.order + " got no answer, and was tried again after only "
                                + silent.waits().get(0)
                                + " ms. So the service would miss each slow answer, and park an order that is paid."
                                + " Give a call 2 to 3 seconds."));
            }
            silent = trial.placeNew(List.of(SILENT)).get(0);
            trial.settle();
        }
    }

    private static String howToRepeat(int stage, long seed) {
        List<String> words = Options.command().stream()
                .map(word -> word.matches("[\\w./:=,@\\\\-]+") ? word : '"' + word + '"')
                .toList();
        return "The same orders and faults again: " + Os.LAUNCHER + " check 10." + stage + " --seed " + seed
                + (words.isEmpty() ? "" : " -- " + String.join(" ", words));
    }
}
