package workshop.audit.learn;

import static workshop.lab.journal.Kind.CLOSE;
import static workshop.lab.journal.Kind.CLOSE_CHANNEL;
import static workshop.lab.journal.Kind.CONNECT;
import static workshop.lab.journal.Kind.UNDECODED;

import java.util.Optional;
import workshop.audit.stage.CouldNotTell;
import workshop.audit.stage.Program;
import workshop.audit.stage.Run;
import workshop.lab.journal.Event;

/** Says why a program showed nothing to judge. */
final class Silence {
    static final String EMPTY_INPUT = "If it waits for Enter, note that its input is empty.";
    private static final String BACKGROUND = "If it goes to the background, keep it in the foreground.";

    private Silence() {}

    static CouldNotTell explain(Run run) {
        Program program = run.program();
        Optional<Event> undecoded = run.log().first(UNDECODED);
        Optional<Event> refusal =
                run.log().first(CLOSE.or(CLOSE_CHANNEL).and(event -> event.method() != null && !event.isFromClient()));
        String why;
        if (undecoded.isPresent()) {
            why = "The program speaks " + undecoded.get().text() + ". The audit reads only AMQP 0-9-1 without TLS.";
        } else if (run.link().connections() > 0 && !run.log().has(CONNECT)) {
            why = "The program connected, but did not log in. The broker knows only the user guest.";
        } else if (refusal.isPresent()) {
            why = "RabbitMQ refused the program. It has only the virtual host /. " + refusal.get() + ".";
        } else if (program.hasFailed()) {
            return failure(run);
        } else {
            String what = run.log().has(CONNECT)
                    ? "neither published nor consumed"
                    : "did not connect to localhost:" + run.stage().options().port();
            why = program.isAlive()
                    ? "The program " + what + " within "
                            + run.stage().options().startTimeout().toSeconds()
                            + " s. If it is slow, raise --start-timeout. If it waits for a request, start it from a"
                            + " script that makes one."
                    : "The program ended, and " + what + ". " + EMPTY_INPUT + " " + BACKGROUND;
        }
        return new CouldNotTell(why, program.lastLines());
    }

    static CouldNotTell failure(Run run) {
        int status = run.program().exitStatus();
        String why = status == 126 || status == 127
                ? Program.couldNotStart(run.stage().options().program())
                : "The program failed with status " + status + ", before any fault.";
        return new CouldNotTell(why, run.program().lastLines());
    }
}
