package workshop.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.OutputStream;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;
import workshop.lab.server.Ports;

@LabTest
class WatchTest {
    /** The command, with a socket for its keyboard. */
    static final class WithKeyboard {
        public static void main(String[] args) throws Exception {
            System.setIn(Ports.connect(Integer.parseInt(args[0])).getInputStream());
            Workshop.main(new String[] {"watch"});
        }
    }

    @Test
    void followsTheLearnerAndNoAnswerSpoilsTheNext(Sandbox lab) throws Exception {
        Learner learner = new Learner(lab);
        learner.useQuickChecks();
        learner.saveCheckout("throw new AssertionError(\"Not yet.\");");

        ServerSocket keyboard = lab.closeLater(new ServerSocket());
        keyboard.bind(Ports.address(0));
        Child watch = lab.launch(
                "watch",
                Map.of("-Dworkshop.root", learner.course.root().toString()),
                WithKeyboard.class,
                "" + keyboard.getLocalPort());
        OutputStream keys = lab.closeLater(keyboard.accept()).getOutputStream();

        watch.awaitLine("Save a file");
        assertThat(watch.output())
                .containsSubsequence(
                        "✓ 01.1", "✓ 01.2", "solution" + File.separator + "Inbox.java", "✗ 01.3", "Not yet.", "Edit: ")
                .doesNotContain("\033");

        keys.write('H');
        watch.awaitLine("Hint 1 of");
        keys.write('l');
        watch.awaitLine("· 01.3").awaitLine(learner.solvedBut(1));

        learner.saveCheckout("int typo = \"\";");
        assertThat(watch.awaitLine("does not compile")
                        .awaitLine("incompatible types")
                        .output())
                .containsPattern("exercise[/\\\\]Checkout.java:\\d+: ");

        learner.saveCheckout("System.out.print(\"my own debugging\"); throw new IllegalStateException(\"oops\");");
        assertThat(watch.awaitLine("my own debugging").output()).containsPattern("at Checkout.java:\\d+:\n.*oops");

        learner.saveCheckout("java.nio.file.Files.createFile(java.nio.file.Path.of(\"looping\")); while (true) {}");
        Wait.until("the answer is looping", () -> Files.exists(lab.folder().resolve("looping")));

        learner.saveCheckout("");
        watch.awaitLine("was stopped").awaitLine("✓ 01.3").awaitLine(learner.solvedBut(0));

        keys.write('q');
        assertThat(watch.awaitExit()).isZero();
    }
}
