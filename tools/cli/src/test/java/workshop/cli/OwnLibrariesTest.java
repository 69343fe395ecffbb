package workshop.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import workshop.cli.course.Course;
import workshop.cli.course.Exercise;
import workshop.cli.course.Libraries;
import workshop.cli.course.TextFiles;
import workshop.lab.Child;
import workshop.lab.LabTest;
import workshop.lab.Sandbox;
import workshop.lab.Wait;

/** Lesson 01 stands in for lesson 09 here, since it has few libraries. Maven is the real one. */
@LabTest
class OwnLibrariesTest {
    private Learner learner;
    private Path lesson;

    @BeforeEach
    void giveTheLessonLibrariesOfItsOwn(Sandbox lab) throws IOException {
        learner = new Learner(lab);
        lesson = learner.course.lesson("01").folder();
        learner.declare("01", "own-libraries: true\nnodes: 0");
        Path root = Course.find().root();
        Stream.of(List.of(root), TextFiles.entries(root), TextFiles.entries(root.resolve("tools")))
                .flatMap(List::stream)
                .map(module -> module.resolve("pom.xml"))
                .filter(pom -> pom.toFile().exists())
                .forEach(pom ->
                        TextFiles.write(learner.course.root().resolve(root.relativize(pom)), TextFiles.read(pom)));
    }

    @Test
    void twoCommandsShareOneFetchAndSeeNoneOfTheCommandsLibraries() throws IOException {
        for (Path usesCommon : learner.course.lesson("01").classes()) {
            Files.delete(usesCommon);
        }
        TextFiles.write(learner.exercise("1.2").file(), "");
        TextFiles.write(lesson.resolve("src/main/resources/greeting.txt"), "");
        TextFiles.write(lesson.resolve("src/main/java/Scanned.java"), "class Scanned {}");
        TextFiles.write(lesson.resolve("src/main/java/Look.java"), """
                public class Look {
                    public static void main(String[] names) {
                        for (String name : names) System.out.println(name + ": " + (Look.class.getResource(name) != null));
                        System.exit(7);
                    }
                }""");
        String[] names = {"/greeting.txt", "/Scanned.class", "/com/rabbitmq/client/AMQP.class", "/org/sqlite/JDBC.class"
        };
        learner.replaceCheck("1.2", """
                class %s {
                    @org.junit.jupiter.api.Test
                    void looks() {
                        for (String name : "NAMES".split(" ")) System.out.println(name + ": " + (getClass().getResource(name) != null));
                        throw new AssertionError("Look.");
                    }
                }""".replace("NAMES", String.join(" ", names)));

        Child check = learner.types("check", "1.2");
        Child run = learner.types("run", "1", "Look", names[0], names[1], names[2], names[3]);

        Wait.upTo(Duration.ofSeconds(150), () -> !check.isAlive()); // on a new machine, Maven downloads a plugin
        assertThat(check.awaitExit()).isEqualTo(1);
        assertThat(run.awaitExit()).isEqualTo(7);
        for (Child command : List.of(check, run)) {
            assertThat(command.output())
                    .contains("greeting.txt: true", "Scanned.class: true", "AMQP.class: true", "JDBC.class: false");
        }
        assertThat(check.count("Asking Maven") + run.count("Asking Maven")).isEqualTo(1);

        // As after a clean-up of Maven's repository.
        Path list = learner.course.state().resolve("libraries/01-simple.txt");
        TextFiles.write(list, TextFiles.read(list).replace(".jar", ".gone"));
        assertThat(Libraries.of(learner.course, lesson))
                .isNotEmpty()
                .allMatch(jar -> jar.toFile().exists());
    }

    @Test
    void onlyACheckNeedsMavenAndItsFailureIsNoVerdict() {
        TextFiles.write(lesson.resolve("pom.xml"), "<project>");
        for (Exercise exercise : learner.course.exercises()) {
            TextFiles.write(exercise.file(), TextFiles.read(exercise.starterFile()));
        }

        Child check = learner.types("check", "1.1");

        assertThat(learner.gets(0, "list") + learner.gets(0, "hint")).doesNotContain("Maven");
        assertThat(check.awaitExit()).isEqualTo(2);
        assertThat(check.output()).contains("could not be checked", "Maven failed", "pom.xml");
        assertThat(learner.course.state().resolve("progress/01.1.verdict")).doesNotExist();
    }
}
