package workshop.durability.checking;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Command;
import com.rabbitmq.client.TrafficListener;

/** Notices a publish from a confirm or return listener. The wire cannot show which thread wrote a message. */
public final class ListenerWatch implements TrafficListener {
    private volatile Thread reader;
    private volatile boolean published;

    public boolean havePublished() {
        return published;
    }

    @Override
    public void read(Command command) {
        reader = Thread.currentThread();
    }

    @Override
    public void write(Command command) {
        if (command.getMethod() instanceof AMQP.Basic.Publish
                && Thread.currentThread().equals(reader)) {
            published = true;
        }
    }
}
