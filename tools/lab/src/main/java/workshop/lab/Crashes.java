package workshop.lab;

import java.util.ArrayList;
import java.util.List;

/**
 * Plays a round without a crash, and then once more for each moment at which the answer could crash. The moments are each
 * {@link Life#step}, and each publish, ack and reject on its way out. Keep the round small: one or two messages.
 */
public final class Crashes {
    /** An answer that loops has no end of moments. */
    private static final int MOST_STEPS = 24;

    private static final int MOST_CRASHES = 2;

    /** Sets up its queues and data afresh, calls {@link #run}, and asserts what must hold. */
    public interface Round {
        void play(Crashes crashes) throws Exception;
    }

    private final Sandbox lab;
    private final List<Integer> fatalSteps;
    private final List<Life> lives = new ArrayList<>();

    private Crashes(Sandbox lab, List<Integer> fatalSteps) {
        this.lab = lab;
        this.fatalSteps = fatalSteps;
    }

    /** Runs the job in one life after another, as a supervisor would, until one gets to its end. Returns that life. */
    public Life run(Life.Job job) throws Exception {
        while (true) {
            Life life = new Life(lab, lives.size() < fatalSteps.size() ? fatalSteps.get(lives.size()) : 0);
            if (!lives.isEmpty()) {
                lab.journal.fault("the program starts again");
            }
            lives.add(life);
            if (life.run(job)) {
                return life;
            }
        }
    }

    /**
     * After each first crash, it also tries a second one at every moment of the recovery. Rounds with fewer crashes come
     * first, so that a failure has the shortest story.
     */
    public static void atEveryMomentAndInTheRecovery(Sandbox lab, Round round) throws Exception {
        List<List<Integer>> plans = new ArrayList<>(List.of(List.of()));
        for (int next = 0; next < plans.size(); next++) {
            List<Integer> plan = plans.get(next);
            lab.journal().forgetEvents();
            Crashes crashes = new Crashes(lab, plan);
            round.play(crashes);
            Life survivor = crashes.lives.get(crashes.lives.size() - 1);
            int steps = plan.size() < MOST_CRASHES ? Math.min(MOST_STEPS, survivor.steps()) : 0;
            for (int step = 1; step <= steps; step++) {
                List<Integer> longer = new ArrayList<>(plan);
                longer.add(step);
                plans.add(longer);
            }
            survivor.crash("once its round is over"); // so that its consumers take nothing from the next round
        }
        lab.journal().forgetEvents();
    }
}
