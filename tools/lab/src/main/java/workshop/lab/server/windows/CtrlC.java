package workshop.lab.server.windows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static workshop.lab.server.windows.Kernel32.CALLS;

import com.sun.jna.Native;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.List;
import workshop.lab.Child;
import workshop.lab.server.LabException;
import workshop.lab.server.Os;

/**
 * Presses Ctrl-C for a child. Java gives each child a hidden console, and only a process on that console can do it. To
 * join one, a process must leave its own. So a second JVM does the pressing, and it ends when this one does.
 */
public final class CtrlC {
    private static final String PRESSED = "pressed";
    private static final int CTRL_C_EVENT = 0;

    private final Process presser;

    /** Make it before the children: they inherit whether Ctrl-C is ignored, as it is under some IDEs. */
    public CtrlC() {
        CALLS.SetConsoleCtrlHandler(null, /* ignore= */ false);
        try {
            List<String> command = Child.javaCommand(CtrlC.class, List.of("-Xmx32m"), List.of());
            presser = Os.start(new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public synchronized void press(ProcessHandle process) {
        try {
            presser.getOutputStream().write((process.pid() + "\n").getBytes(UTF_8));
            presser.getOutputStream().flush();
            String answer = presser.inputReader(UTF_8).readLine();
            if (!PRESSED.equals(answer) && process.isAlive()) {
                throw new LabException("Could not send Ctrl-C to process " + process.pid() + ": " + answer);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads a process id from each line, and answers each. */
    public static void main(String[] args) throws IOException {
        CALLS.FreeConsole();
        BufferedReader ids = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String id; (id = ids.readLine()) != null; ) {
            boolean pressed = CALLS.AttachConsole(Integer.parseInt(id))
                    && CALLS.SetConsoleCtrlHandler(null, /* ignore= */ true)
                    && CALLS.GenerateConsoleCtrlEvent(CTRL_C_EVENT, /* group= */ 0);
            System.out.println(pressed ? PRESSED : "Windows error " + Native.getLastError());
            CALLS.FreeConsole();
        }
    }
}
