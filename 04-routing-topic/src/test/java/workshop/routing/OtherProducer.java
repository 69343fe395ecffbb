package workshop.routing;

import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.IntStream;

/** Runs an answer to 04.3 in a JVM of its own, and prints the partitions that it chooses for ids that are not ASCII. */
public final class OtherProducer {
    static final String PREFIX = "partition ";
    static final List<String> ORDERS = IntStream.range(0, 32)
            .mapToObj(n -> "INV-Zoë-" + (char) ('ぁ' + n) + "-" + n)
            .toList();

    private OtherProducer() {}

    public static void main(String[] args) throws ReflectiveOperationException {
        Method partitionOf = Class.forName(args[0]).getMethod("partitionOf", String.class, String.class);
        for (String order : ORDERS) {
            System.out.println(PREFIX + partitionOf.invoke(null, order, "placed"));
        }
    }
}
