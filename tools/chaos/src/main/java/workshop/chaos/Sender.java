package workshop.chaos;

import java.io.IOException;

/** A way to send orders, called from one thread. An order is a payment of one cent to an account named after it. */
interface Sender extends AutoCloseable {
    void send(String order) throws InterruptedException;

    /** Returns when the sender has nothing more to do for the orders that it was given. */
    void finish() throws InterruptedException;

    @Override
    void close() throws IOException;
}
