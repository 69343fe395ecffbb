package workshop.deadletter.parcel;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import workshop.common.Problem;

/** Fails to order: Oslo works on every third try, Lima only once it is "fixed", and Atlantis crashes the JVM. */
public final class DemoCourier implements Courier {
    private final AtomicInteger triesForOslo = new AtomicInteger();
    private final boolean fixed;

    public DemoCourier(String... args) {
        fixed = List.of(args).equals(List.of("fixed"));
        if (!fixed && args.length > 0) {
            throw new Problem("Unknown arguments: " + String.join(" ", args), "give none, or the word fixed");
        }
    }

    @Override
    public void book(Parcel parcel) throws IOException {
        if (parcel.city().equals("Oslo") && triesForOslo.incrementAndGet() % 3 != 0) {
            throw new IOException("the Oslo depot is busy");
        }
        if (parcel.city().equals("Lima") && !fixed) {
            throw new IOException("the Lima depot is down");
        }
        if (parcel.city().equals("Atlantis") && !fixed) {
            System.out.println("Crashing on " + parcel);
            Runtime.getRuntime().halt(1);
        }
        System.out.println("Shipped: " + parcel);
    }
}
