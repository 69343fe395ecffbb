package workshop.lab;

import workshop.lab.server.Node;
import workshop.lab.server.Server;

/**
 * Something that goes wrong in production, with the way to cause it and the way to repair it. Its target is chosen
 * already, so causing it takes no further time. To cause it at a moment on the wire: {@code network.before(ACK,
 * fault::cause)}.
 */
public final class Fault {
    private final String description;
    private final Runnable cause;
    private final Runnable beginRepair;
    private final Runnable awaitRepaired;

    private Fault(String description, Runnable cause, Runnable beginRepair, Runnable awaitRepaired) {
        this.description = description;
        this.cause = cause;
        this.beginRepair = beginRepair;
        this.awaitRepaired = awaitRepaired;
    }

    /** A crash, as by {@code kill -9}. The repair starts the server again. */
    public static Fault kill(Server server) {
        return new Fault("kill " + server, server::kill, server::beginStart, server::awaitReady);
    }

    /** A clean shutdown, as for an upgrade. The repair starts the server again. */
    public static Fault restart(Server server) {
        return new Fault("restart " + server, server::stop, server::beginStart, server::awaitReady);
    }

    /** The server's sockets stay open, and nothing answers. */
    public static Fault freeze(Server server) {
        return new Fault("freeze " + server, server::freeze, server::thaw, Fault::nothing);
    }

    /** The node blocks every connection that publishes. */
    public static Fault alarm(Node node) {
        return new Fault(
                "raise a memory alarm on " + node, node::raiseMemoryAlarm, node::clearMemoryAlarm, Fault::nothing);
    }

    /** Drops every connection, and refuses new ones until the repair. {@code what} is a name, such as "the link". */
    public static Fault cut(String what, Network network) {
        return new Fault(
                "cut " + what, () -> network.each(Link::takeDown), () -> network.each(Link::restore), Fault::nothing);
    }

    /** The same for one link, such as that to a database. */
    public static Fault cut(String what, Link link) {
        return new Fault("cut " + what, link::takeDown, link::restore, Fault::nothing);
    }

    /** A real link goes quiet before anyone notices: what clients send is lost. The repair cuts, so they can reconnect. */
    public static Fault swallowRequests(String what, Network network) {
        return swallow(what, network, "to", () -> network.each(Link::swallowRequests));
    }

    /** The same for what the broker sends, such as confirms. */
    public static Fault swallowReplies(String what, Network network) {
        return swallow(what, network, "from", () -> network.each(Link::swallowReplies));
    }

    /** A crash of a program, as by {@code kill -9}. The repair is to launch it again. */
    public static Fault kill(String what, Child program, Runnable launchAgain) {
        return new Fault("kill " + what, program::kill, launchAgain, Fault::nothing);
    }

    private static Fault swallow(String what, Network network, String direction, Runnable cause) {
        return new Fault(
                "cut " + what + ", losing what goes " + direction + " the broker",
                cause,
                () -> network.each(Link::cut),
                Fault::nothing);
    }

    private static void nothing() {}

    /** The same fault in other words. */
    public Fault describedAs(String words) {
        return new Fault(words, cause, beginRepair, awaitRepaired);
    }

    /** Such as "kill rabbit1@localhost". */
    public String description() {
        return description;
    }

    public void cause() {
        cause.run();
    }

    /** Undoes it, and waits until a server that was down serves clients again. */
    public void repair() {
        beginRepair();
        awaitRepaired();
    }

    /** The first half of {@link #repair}. A node of a cluster may need another's repair before it can finish booting. */
    public void beginRepair() {
        beginRepair.run();
    }

    public void awaitRepaired() {
        awaitRepaired.run();
    }

    @Override
    public String toString() {
        return description;
    }
}
