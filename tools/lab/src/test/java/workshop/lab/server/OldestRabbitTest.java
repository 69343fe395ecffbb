package workshop.lab.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OldestRabbitTest {
    @ParameterizedTest
    @CsvSource({
        "3.13.7, false",
        "4.0.9, false",
        "4.1.2, false",
        "4.1.3, true",
        "4.1.10, true",
        "4.3.0-rc.1, true",
        "4.3.5+2.g1a2b3c, true",
        "5.0.0, true"
    })
    void aRabbitOnPathIsTakenOnlyFromTheOldestTestedVersionOn(String version, boolean taken, @TempDir Path plugins)
            throws IOException {
        Files.createDirectory(plugins.resolve("rabbit-" + version));
        Files.createDirectory(plugins.resolve("rabbit_common-9.9.9"));

        assertThat(Installation.isNewEnough(plugins)).isEqualTo(taken);
    }
}
