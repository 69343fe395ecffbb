package workshop.lab.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import workshop.lab.Child;
import workshop.lab.Wait;

class DataLockTest {
    static final class Owner {
        public static void main(String[] args) throws InterruptedException {
            DataLock.take(Path.of("my data"));
            System.gc(); // must not free the lock
            System.out.println("mine");
            new CountDownLatch(1).await();
        }
    }

    @Test
    void ofTwoThatStartTogetherOneGetsTheFolderAndAKillFreesIt(@TempDir Path folder) {
        try (Child first = owner(folder);
                Child second = owner(folder)) {
            Wait.until("one gives up", () -> !first.isAlive() || !second.isAlive());
            Child loser = first.isAlive() ? second : first;
            Child winner = first.isAlive() ? first : second;
            loser.awaitExit();
            assertThat(loser.output()).contains("up is running on the data in my data");

            winner.awaitLine("mine").kill();
        }
        try (Child next = owner(folder)) {
            next.awaitLine("mine");
        }
    }

    private static Child owner(Path folder) {
        return new Child("owner", Child.javaCommand(Owner.class, List.of(), List.of()), Map.of(), folder);
    }
}
