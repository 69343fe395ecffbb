package workshop.lab.journal;

import com.rabbitmq.client.Method;
import org.jspecify.annotations.Nullable;

/** One AMQP method, with the message that it carries, if it carries one. */
public record Command(int channel, Method method, @Nullable Message message) {}
