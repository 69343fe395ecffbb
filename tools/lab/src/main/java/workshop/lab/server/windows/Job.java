package workshop.lab.server.windows;

import static workshop.lab.server.windows.Kernel32.CALLS;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A job object: processes and all that they start. Windows kills them when this JVM ends, however it ends. */
public final class Job {
    private static final int EXTENDED_LIMITS = 9;
    private static final int KILL_ON_CLOSE = 0x2000;
    private static final int SET_QUOTA_AND_TERMINATE = 0x101;

    private final Pointer handle = CALLS.CreateJobObjectW(null, null);
    private boolean closed;

    /** Make it before the process, so that the process joins before it can start another. */
    public Job() {
        ByteBuffer limits = ByteBuffer.allocate(Native.POINTER_SIZE == 8 ? 144 : 112);
        limits.order(ByteOrder.LITTLE_ENDIAN).putInt(/* the flags are at */ 16, KILL_ON_CLOSE);
        CALLS.SetInformationJobObject(handle, EXTENDED_LIMITS, limits.array(), limits.capacity());
    }

    public synchronized void add(ProcessHandle process) {
        Pointer opened = CALLS.OpenProcess(SET_QUOTA_AND_TERMINATE, /* inherit= */ false, (int) process.pid());
        if (opened != null) { // or else it has ended already
            CALLS.AssignProcessToJobObject(handle, opened);
            CALLS.CloseHandle(opened);
        }
    }

    public synchronized void kill() {
        if (!closed) {
            closed = true;
            CALLS.TerminateJobObject(handle, /* exitStatus= */ 1);
            CALLS.CloseHandle(handle);
        }
    }
}
