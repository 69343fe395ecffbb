package workshop.payments.trial;

import static workshop.lab.journal.Kind.ACK;
import static workshop.lab.journal.Kind.CONFIRM;
import static workshop.lab.journal.Kind.PUBLISH;
import static workshop.payments.shop.Luck.GOOD;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import workshop.lab.Trap;
import workshop.lab.journal.Kind;

/** Stage 2: two receipts that RabbitMQ does not take, and two kills. {@link WireRules} covers all other moments. */
record Kills(Trial trial) {
    void play() throws Exception {
        trial.placeNew(List.of(GOOD, GOOD, GOOD));
        trial.settle();
        new Refusals(trial).ofReceipts();

        Fate order = trial.order(GOOD);
        Instance first = trial.newest();
        AtomicBoolean killed = new AtomicBoolean();
        trial.beforeTheAnswerTo(order, () -> {
            first.kill();
            killed.set(true);
        });
        trial.place(List.of(order));
        trial.awaitWorkOn(order, killed::get);

        Kind moment = List.of(PUBLISH, CONFIRM, ACK).get(trial.random.nextInt(3));
        Instance second = trial.start();
        Trap kill = second.network().before(moment, second::kill);
        trial.awaitReady(second);
        trial.place(List.of(trial.order(GOOD))); // so that the moment comes, whatever became of the first order
        trial.awaitWorkOn(order, kill::hasStruck);

        trial.awaitReady(trial.start());
        trial.settle();
    }
}
