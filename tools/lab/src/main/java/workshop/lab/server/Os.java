package workshop.lab.server;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where Windows starts programs in another way than Linux and macOS do. */
public final class Os {
    public static final boolean WINDOWS = File.separatorChar == '\\';
    /** What the reader types to start the workshop command. Git Bash, which sets MSYSTEM, runs the shell script. */
    public static final String LAUNCHER =
            WINDOWS && System.getenv("MSYSTEM") == null ? ".\\workshop.cmd" : "./workshop";

    private static final List<String> SHELL = WINDOWS ? List.of("cmd", "/d", "/s", "/c") : List.of("/bin/sh", "-c");

    private Os() {}

    /** The command that gives a line to the system's shell. */
    public static List<String> inShell(String line) {
        return Stream.concat(SHELL.stream(), Stream.of(line)).toList();
    }

    /** Starts it. On Windows too, "mvn" is found, and each argument arrives as it is. */
    public static Process start(ProcessBuilder builder) throws IOException {
        List<String> words = builder.command();
        try {
            return (WINDOWS ? builder.command(forWindows(words, builder.directory())) : builder).start();
        } finally {
            builder.command(words);
        }
    }

    private static List<String> forWindows(List<String> words, @Nullable File folder) {
        List<String> line = new ArrayList<>(List.of(find(words.get(0), folder)));
        words.stream().skip(1).map(Os::quoted).forEach(line::add);
        int last = words.size() - 1;
        if (words.subList(0, last).equals(SHELL)) {
            line.set(last, '"' + words.get(last) + '"'); // cmd /s takes these two quotes off, and knows no escapes
        }
        return line;
    }

    /** Windows itself tries only ".exe", and not in the child's folder. */
    private static String find(String program, @Nullable File folder) {
        File named = new File(program);
        Stream<File> places = named.getParent() == null
                ? Stream.of(String.valueOf(System.getenv("PATH")).split(";", -1))
                        .filter(entry -> !entry.isEmpty())
                        .map(entry -> new File(entry.replace("\"", ""), program))
                : Stream.of(named.isAbsolute() ? named : new File(folder, program));
        return places.flatMap(place -> Stream.of("", ".exe", ".cmd", ".bat").map(ending -> new File(place + ending)))
                .filter(file -> file.getName().matches("(?i).*\\.(exe|cmd|bat)") && file.isFile())
                .map(File::getAbsolutePath)
                .findFirst()
                .orElse(program);
    }

    /** A Windows program splits its own command line. Java would leave quotes and wildcards in a word unprotected. */
    private static String quoted(String word) {
        return word.matches("[^\\s\"*?&|<>^()]+")
                ? word
                : '"' + word.replaceAll("(\\\\*)\"", "$1$1\\\\\"").replaceFirst("(\\\\+)\\z", "$1$1") + '"';
    }
}
