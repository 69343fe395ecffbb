package workshop.cli.judge;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import workshop.cli.course.Servers;

/**
 * One check, as the {@link Checker} sends it to its JVM on one line.
 *
 * @param replayFile where to save the replay of a failure. Empty for none.
 */
record Request(Servers servers, String title, String replayFile, boolean earlierStagesPassed, Compiled check) {
    static Request decode(String line) {
        List<String> parts = List.of(line.split("\t", -1));
        return new Request(
                Servers.decode(parts.get(0)),
                parts.get(1),
                parts.get(2),
                Boolean.parseBoolean(parts.get(3)),
                new Compiled(parts.get(4), parts.stream().skip(5).map(Path::of).toList()));
    }

    String encode() {
        return String.join(
                "\t",
                Stream.concat(
                                Stream.of(servers.encode(), title, replayFile, earlierStagesPassed, check.className()),
                                check.classPath().stream())
                        .map(Object::toString)
                        .toList());
    }
}
