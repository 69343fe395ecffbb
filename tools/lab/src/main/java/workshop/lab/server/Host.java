package workshop.lab.server;

import java.util.List;

/** The process or container that one server runs in: all that differs between the back ends. */
interface Host {
    /** Returns at once; the server boots afterwards. */
    void launch();

    boolean isAlive();

    /** Kills it, or asks it to shut down cleanly, and waits until it has ended. */
    void end(boolean cleanly);

    void setFrozen(boolean frozen);

    void setPartitioned(boolean partitioned);

    /** Runs a command beside the server, and returns its output. Throws if it fails. */
    String run(List<String> command);

    /** Throws if its disk is full, or so nearly full that RabbitMQ would block publishers. */
    void requireDiskSpace();

    String log();
}
