package workshop.lab.server.windows;

import com.sun.jna.Native;
import com.sun.jna.win32.StdCallLibrary;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashSet;
import java.util.Set;

/** Which process holds a TCP connection, from the table that {@code netstat -o} shows. */
public final class TcpTable {
    private interface IpHelper extends StdCallLibrary {
        IpHelper CALLS = Native.load("iphlpapi", IpHelper.class);

        int GetExtendedTcpTable(byte[] table, int[] size, boolean sorted, int family, int kind, int reserved);
    }

    /** The size of a row, and where its fields are. The process id is its last four bytes. */
    private record Layout(int family, int size, int localPort, int remotePort) {}

    private static final Layout IPV4 = new Layout(2, 24, 8, 16);
    private static final Layout IPV6 = new Layout(23, 56, 20, 44);
    private static final int CONNECTIONS_WITH_OWNERS = 4;
    private static final int TOO_SMALL = 122;

    private TcpTable() {}

    /** The ids of the processes that are connected from one port to the other. */
    public static Set<Long> owners(int fromPort, int toPort) {
        Set<Long> owners = new HashSet<>();
        for (Layout layout : new Layout[] {IPV4, IPV6}) {
            ByteBuffer table = read(layout);
            for (int i = 0, row = Integer.BYTES; i < table.getInt(0); i++, row += layout.size()) {
                if (port(table, row + layout.localPort()) == fromPort
                        && port(table, row + layout.remotePort()) == toPort) {
                    owners.add((long) table.getInt(row + layout.size() - Integer.BYTES));
                }
            }
        }
        return owners;
    }

    /** A count, and then the rows. */
    private static ByteBuffer read(Layout layout) {
        int[] size = {16_384};
        byte[] table;
        int result;
        do {
            table = new byte[size[0]];
            result =
                    IpHelper.CALLS.GetExtendedTcpTable(table, size, false, layout.family(), CONNECTIONS_WITH_OWNERS, 0);
        } while (result == TOO_SMALL);
        return ByteBuffer.wrap(result == 0 ? table : new byte[Integer.BYTES]).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static int port(ByteBuffer table, int at) {
        return Short.toUnsignedInt(Short.reverseBytes(table.getShort(at)));
    }
}
