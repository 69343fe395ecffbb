package workshop.lab.server.windows;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.win32.StdCallLibrary;
import java.util.List;

/**
 * The command line as it was typed. Before a main sees it, {@code java.exe} turns each letter that is not in the system's
 * code page into "?", and a {@code *} into the names of files.
 */
public final class TypedArguments {
    private interface Shell32 extends StdCallLibrary {
        Shell32 CALLS = Native.load("shell32", Shell32.class);

        Pointer CommandLineToArgvW(Pointer commandLine, int[] count);
    }

    private TypedArguments() {}

    /** The words after {@code -jar FILE}. If this JVM was started in another way, the arguments that it was given. */
    public static String[] orElse(String[] given) {
        int[] count = new int[1];
        Pointer split = Shell32.CALLS.CommandLineToArgvW(Kernel32.CALLS.GetCommandLineW(), count);
        List<String> words = List.of(split.getWideStringArray(0, count[0]));
        int jar = words.indexOf("-jar");
        return jar >= 0 && jar + 1 < words.size() && words.get(jar + 1).equals(System.getProperty("java.class.path"))
                ? words.subList(jar + 2, words.size()).toArray(String[]::new)
                : given;
    }
}
