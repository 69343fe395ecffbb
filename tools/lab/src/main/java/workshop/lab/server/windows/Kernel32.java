package workshop.lab.server.windows;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.win32.StdCallLibrary;
import org.jspecify.annotations.Nullable;

/** The calls of Windows that Java does not offer, through JNA, which Testcontainers needs there too. */
interface Kernel32 extends StdCallLibrary {
    Kernel32 CALLS = Native.load("kernel32", Kernel32.class);

    Pointer CreateJobObjectW(@Nullable Pointer security, @Nullable Pointer name);

    boolean SetInformationJobObject(Pointer job, int kind, byte[] information, int length);

    boolean AssignProcessToJobObject(Pointer job, Pointer process);

    boolean TerminateJobObject(Pointer job, int exitStatus);

    @Nullable
    Pointer OpenProcess(int access, boolean inherit, int processId);

    boolean CloseHandle(Pointer handle);

    boolean FreeConsole();

    boolean AttachConsole(int processId);

    boolean SetConsoleCtrlHandler(@Nullable Pointer handler, boolean ignore);

    boolean GenerateConsoleCtrlEvent(int event, int group);

    Pointer GetCommandLineW();
}
