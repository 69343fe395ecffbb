package workshop.routing.exercise;

import com.rabbitmq.client.Channel;
import java.io.IOException;
import java.util.List;

/**
 * Scanners announce what happens to parcels and pallets. A key is {@code THING.EVENT.REGION}, as in
 * {@code parcel.loaded.north}, and may go on with more words. Old scanners leave out the region.
 */
public final class Depots {
    public static final String EXCHANGE = "lesson04.scans";
    public static final String CLAIMS = "lesson04.claims";
    public static final String SUPPORT = "lesson04.support";
    public static final String ARCHIVE = "lesson04.archive";

    private Depots() {}

    /** The name of a region's queue. */
    public static String depot(String region) {
        return "lesson04.depot." + region;
    }

    /**
     * Declares the topic exchange {@link #EXCHANGE} and all that is behind it. What must hold:
     *
     * <ul>
     *   <li>The depot of each region gets the scans whose THING is "parcel" and whose REGION is its own.
     *   <li>CLAIMS gets the scans whose EVENT is "lost" or "damaged".
     *   <li>SUPPORT and ARCHIVE each get a copy of the scans that no depot and not CLAIMS gets, and of no others.
     *   <li>Scans wait while nobody consumes them, and a restart of the broker deletes no queue and no exchange.
     *   <li>Each exchange stays when its last binding is removed.
     *   <li>Every program calls this at its start, perhaps with a new region. That loses no scan.
     * </ul>
     */
    public static void declare(Channel channel, List<String> regions) throws IOException {
        // TODO: write this method.
        throw new UnsupportedOperationException("not written yet");
    }
}
